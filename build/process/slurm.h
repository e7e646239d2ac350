/* Runs jobs through srun, over a file system that the nodes share with us. Slurm does the
 * scheduling: each compile, link or test is one job, with a supervisor of its own on the node. */
#pragma once

#include "build/process/job.h"

typedef struct Slurm {
    StrList build_arguments, test_arguments; /* for srun */
    char *name;    /* of our jobs: the same for every run in one state folder */
    char *program; /* a copy of ours where the nodes can reach it */
    size_t losses; /* jobs that had to be run again */
    struct {
        char *node;
        double until;
    } avoided; /* the node that last lost a job */
} Slurm;

/* `arguments` and `test_arguments`, which may be NULL, are split as by sh. */
Slurm slurm_new(const char *arguments, const char *test_arguments, const char *state);
void slurm_free(Slurm *slurm);

/* Fails if Slurm rejects the arguments. Cancels the jobs that a killed run left behind. */
bool slurm_start(Task *task, Slurm *slurm, Error *error);
/* Cancels our jobs. Works in a task that was cancelled, too. */
void slurm_stop(const Slurm *slurm);

/* Runs `command` as `spec` says. A job that Slurm loses is run again, and is never a verdict. */
JobResult slurm_run(Task *task, Slurm *slurm, const JobSpec *spec, const StrList *command);
