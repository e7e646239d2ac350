/* Runs test programs as steps, after checking that there is a device to run them on. */
#pragma once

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
    const StrList *arguments;  /* after the spec's; may be NULL */
    const char *only_case;     /* where those select just one; else NULL */
    const TestSpec *test;      /* how ctest starts and judges it; NULL to start it bare */
} Program;

/* `step` is left as the last attempt's, without its strings. */
Reaction program_run(Task *task, const Probing *probing, DeviceCheck *device,
                     const Program *program, Step *step);
