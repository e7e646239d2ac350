/* Each job runs under a second copy of this program, which keeps its log, enforces its time limit,
 * and kills all that it started once it ends or the pipe on standard input closes. That pipe closes
 * even when ctsbisect is killed with SIGKILL. */
#pragma once

#include "build/process/job.h"

bool supervisor_wanted(int argc, char **argv);
int supervisor_main(int argc, char **argv);

/* The arguments, after the program's name, that make a supervisor run `command` as `spec` says.
 * One on another machine has no pipe from us: it works while the file `lease` exists, and writes
 * its result there. */
void supervisor_add_arguments(StrList *words, const JobSpec *spec, const StrList *command,
                              uint64_t log_size, const char *lease);
/* Reads the line that a supervisor prints as it ends. */
bool supervisor_read_result(const char *line, JobResult *result);
