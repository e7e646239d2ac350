/* What is particular to test programs built on Catch2 3. */
#pragma once

#include "build/process/job.h"

/* Whether the program is built on a Catch2 that takes several reporters at once. */
bool catch2_is_program(const char *path);
/* Its exit status counts failed assertions, but is also 2 when no case matched and 4 when all were
 * skipped. Only the log's last lines tell those apart. */
bool catch2_ran_nothing(const JobResult *result, const char *log);
/* Makes it write `report` beside its console output. After a hang or a crash the console names the
 * wrong case, and only the XML reporter has written the right one. */
void catch2_add_report_arguments(StrList *words, const char *report);
/* The case that the report leaves unfinished or that a signal ended, or NULL. */
char *catch2_last_case(const char *report);

/* Asks the program for the cases that `job` would run, in the order of catch2_add_fixed_order. With
 * `excused`, only for those that may fail, which the console does not tell from any others. */
StrList catch2_list_cases(Task *task, JobSpec job, bool excused);
/* Newer versions shuffle the cases unless told not to. An order in `given` stands. */
void catch2_add_fixed_order(StrList *words, const StrList *given);
/* The arguments that run only these cases, and the one that runs all but these. */
StrList catch2_selecting(const StrList *cases);
char *catch2_skipping(const StrList *cases) NEVER_NULL;
