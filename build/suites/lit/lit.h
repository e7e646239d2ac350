/* What the parts of the lit suite share. */
#pragma once

#include "base/text.h"
#include "build/suites/step.h"

typedef struct {
    char *full_name;       /* "suite :: path" */
    char *source, *folder; /* its file, and where lit runs it; NULL where lit did not say */
} LitTest;

typedef struct {
    StrList command; /* lit, the user's arguments and the suite's folder */
    StrList env;
    LitTest *tests; /* for each unit */
    size_t count;
    bool limits_time; /* whether lit can enforce time limits, for which it needs psutil */
} LitSuite;

/* Asks lit for its tests, and fills in the suite. A failure of lit itself goes to the observer. */
bool lit_discover(Task *task, const Probing *probing, LitSuite *lit);

bool lit_survey(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                Error *error);

typedef struct {
    char *name; /* the full name */
    char *code; /* PASS, FAIL, XPASS and so on */
    char *output;
    double seconds;
} LitResult;

typedef VEC(LitResult) LitResults;

/* Reads the JSON file that lit wrote, and removes it. Empty if it cannot be read. */
LitResults lit_results_take(const char *path);
void lit_results_free(LitResults *results);

/* The command of the RUN line at which a test's output ends, as lit expanded it; or NULL. */
char *lit_failing_run_line(const char *output);

/* A pattern for lit's --filter or --filter-out that matches just this text, in its case. */
void lit_add_literal(Text *pattern, const char *text);
