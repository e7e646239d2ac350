/* What the parts of the lit suite share. */
#pragma once

#include "base/text.h"
#include "build/suites/step.h"

/* A unit. lit divides a GoogleTest program into as many shards as the machine has cores, so their
 * names do not last, and the whole program is one unit. */
typedef struct {
    char *full_name;       /* "suite :: path" */
    char *source, *folder; /* its file, and where lit runs it; NULL where lit did not say */
    char *input;           /* a path by which lit finds this test alone, or NULL */
    size_t shards;         /* 0 unless it is a GoogleTest program */
} LitTest;

typedef struct {
    char *program;
    StrList options; /* the user's, from the command line and from LIT_OPTS */
    const char *folder;
    StrList env;
    LitTest *tests; /* for each unit */
    size_t count;
    Map by_name;      /* from full names to `tests` */
    Map by_source;    /* from their files to `tests` */
    bool limits_time; /* whether lit can enforce time limits, for which it needs psutil */
    double own_limit; /* what the suite or the user's options allow each test; 0 for no limit */
} LitSuite;

void lit_test_clear(LitTest *test);

/* The mark of a unit that is a GoogleTest program. */
#define LIT_SHARDED "sharded"

/* Asks lit for its tests, and fills in the suite. A failure of lit itself goes to the observer. */
bool lit_discover(Task *task, const Probing *probing, LitSuite *lit);

bool lit_survey(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                Error *error);
