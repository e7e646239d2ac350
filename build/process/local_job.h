/* Jobs on this machine, started at once. Other rooms use job.h, which waits for a free slot. */
#pragma once

#include "build/process/job.h"

/* Runs `command` as `spec` says, under a supervisor. */
JobResult local_job_run(Task *task, const JobSpec *spec, const StrList *command);
/* Runs a tool that answers a question, and returns its output. */
char *local_job_output(Task *task, const StrList *command, double timeout,
                       JobResult *result) NEVER_NULL;
/* Reads a scratch log, and removes it. Frees `log`. */
char *scratch_log_take(char *log) NEVER_NULL;
