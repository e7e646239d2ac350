/* The event loop, and the budget that all jobs share. */
#pragma once

#include "build/process/job.h"
#include "build/process/slurm.h"

typedef struct {
    size_t slots;
    size_t test_slots;   /* 0 for as many as `slots` */
    uint64_t memory;     /* 0 for what the machine has free */
    uint64_t log_size;   /* kept of each job's output; 0 for the default */
    double budget;       /* seconds; 0 for none */
    const char *scratch; /* an existing folder of ours */
    struct Slurm *slurm; /* runs builds and tests; NULL for this machine */

    /* Called a few times a second, if set. */
    void (*tick)(void *context);
    void *tick_context;
} RunnerLimits;

typedef enum { RUNNER_FINISHED, RUNNER_INTERRUPTED, RUNNER_OUT_OF_TIME } RunnerEnd;

/* Runs `body` as the root task. SIGINT, SIGTERM, SIGHUP and the budget cancel it. */
RunnerEnd runner_run(const RunnerLimits *limits, TaskBody *body, void *argument);
/* Why the root task was cancelled, or RUNNER_FINISHED if it was not. */
RunnerEnd runner_end(const Task *task);

typedef struct Runner Runner;

Runner *runner_of(const Task *task);
/* Supervisors inherit the descriptor, so its lock lasts until the last job is gone. */
void runner_share_lock(Runner *runner, int descriptor);
void runner_unshare_lock(Runner *runner, int descriptor);
