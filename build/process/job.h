/* One supervised process. Nothing that it starts outlives us, nor the job itself unless that is
 * asked. */
#pragma once

#include <math.h>
#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"
#include "build/process/task.h"

typedef enum {
    JOB_QUERY, /* asks a tool something: takes no slot, and runs on this machine */
    JOB_BUILD,
    JOB_TEST, /* also counts against --test-jobs */
} JobKind;

typedef struct {
    int process, channel;
} Supervisor;

/* The supervisors of jobs that have ended, but left processes running. It starts zeroed. */
typedef VEC(Supervisor) Daemons;

typedef struct {
    JobKind kind;
    const StrList *words; /* the program and its arguments, or else */
    const char *script;   /* a command for sh */
    const char *folder;   /* NULL for ours */
    const StrList *env;   /* NAME=VALUE sets, NAME unsets; may be NULL */
    const char *log;      /* gets its output and errors, cut to a head and a tail; may be NULL */
    double timeout;       /* 0 for none */
    size_t slots;         /* 0 means 1; more for a job that is parallel inside */
    uint64_t memory;      /* the expected peak, if known: it starts only when that fits */
    Daemons *daemons; /* if set, what it leaves running on this machine lasts until daemons_end */
    bool alone;       /* with no other job beside it */
    bool backtrace;   /* at the time limit, add gdb's backtrace to the log */
    bool whole_log;   /* the log is not cut, and can be read as it grows */
    bool own_temporaries; /* in a TMPDIR that is removed; files that the log names go to LOG.crash/
                           */
} JobSpec;

typedef enum {
    JOB_EXITED,
    JOB_SIGNALLED,
    JOB_TIMED_OUT,
    JOB_CANCELLED,
    JOB_BROKEN, /* it could not be started, watched or logged: no fault of the command's */
} JobEnd;

typedef struct {
    JobEnd end;
    int code; /* the exit status or the signal */
    double seconds;
    uint64_t peak_memory;
    bool truncated; /* the middle of its output was dropped */
    bool left_daemons;
    bool ran_alone;    /* no other job ran beside it at any time */
    char problem[256]; /* why it is JOB_BROKEN */
} JobResult;

/* Waits for room, runs the job and waits for its end. */
JobResult job_run(Task *task, const JobSpec *spec);
/* Runs it with a scratch log, and returns its output; the caller frees that. */
char *job_output(Task *task, const JobSpec *spec, JobResult *result) NEVER_NULL;

void daemons_end(Daemons *daemons);

static inline bool job_passed(const JobResult *result) {
    return result->end == JOB_EXITED && result->code == 0;
}

/* The signal that ended it or, as a shell reports it, its last command; else 0. */
static inline int job_signal(const JobResult *result) {
    enum { SHELL_SIGNAL_BASE = 128 };
    if (result->end == JOB_EXITED && result->code > SHELL_SIGNAL_BASE)
        return result->code - SHELL_SIGNAL_BASE;
    return result->end == JOB_SIGNALLED ? result->code : 0;
}

/* How many jobs may run at once. */
size_t job_slots(const Task *task);
/* How many tests one job may run side by side, and how many such jobs fill the budget. Under Slurm
 * the slots lie on several nodes, and no single job can use them. */
size_t job_tests_inside(const Task *task);
size_t job_hosts(const Task *task);
/* A new name in the folder that is removed when the run ends. */
char *job_scratch_file(const Task *task) NEVER_NULL;
/* How much of a job's output is kept. */
uint64_t job_log_size(const Task *task);
/* The same for this job. */
uint64_t job_log_limit(const Task *task, const JobSpec *spec);
JobResult job_broken(const char *problem, const char *cause);
