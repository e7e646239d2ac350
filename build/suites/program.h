/* Runs test programs as steps, after checking that there is a device to run them on. */
#pragma once

#include "build/frameworks/case_program.h"
#include "build/suites/step.h"
#include "build/suites/test_spec.h"

/* One for each suite; zeroed at first. */
typedef struct {
    bool checking, found;
} DeviceCheck;

typedef struct {
    size_t unit;
    const char *target;
    const char *path, *folder; /* absolute */
    const char *making;        /* sh commands that make it, if it will not be kept; else NULL */
    const StrList *cases;      /* the only ones to run, or NULL for all */
    const TestSpec *test;      /* how ctest starts and judges it; NULL to start it bare */
    const TestRun *run;        /* its line in the test list, or NULL for each of them */
    Daemons *daemons; /* if set, it gets the processes that the program leaves for later tests */
} Program;

/* Runs it once, or once for each of its lines in the suite's test list. `step` is left as the last
 * attempt's, without its strings, and is `failed` if any of those runs failed. */
Reaction program_run(Task *task, const Probing *probing, DeviceCheck *device,
                     const Program *program, Step *step);
/* The program as a list of cases, which the caller frees with case_program_free. Its `framework` is
 * NULL if it has none that we know, or if ctest would judge it otherwise than its framework does.
 */
CaseProgram program_cases(const Suite *suite, const Program *program);
