/* One run of lit over some of its tests. lit decides their order, and which run side by side. */
#pragma once

#include "build/suites/lit/lit.h"
#include "build/suites/lit/output.h"

typedef VEC(const LitTest *) LitTests;

typedef struct {
    const Suite *suite;
    LitTests tests;  /* sorted by full name */
    bool alone;      /* one test at a time, with no other job beside it */
    const char *log; /* for lit's own complaints */
    void *self;
    /* Called while lit runs, as soon as it has finished a test or a shard. */
    void (*announced)(void *self, const LitTest *test, const char *code);
    /* Called after lit has ended, for each test, and each case of a GoogleTest program. */
    void (*reported)(void *self, const LitTest *test, const LitResult *result);
} LitInvocation;

typedef struct {
    JobResult job; /* JOB_TIMED_OUT if no test ended for longer than one may take */
    bool complete; /* lit got to its end and wrote its results */
} LitEnd;

LitEnd lit_invoke(Task *task, const LitInvocation *invocation);
/* Shell text that runs this test alone, as a person would. */
char *lit_script_for(const LitSuite *lit, const LitTest *test) NEVER_NULL;
/* Returns how many of the sorted tests fit on the command line of one lit; at least one. */
size_t lit_tests_that_fit(const LitTest *const *tests, size_t count);
