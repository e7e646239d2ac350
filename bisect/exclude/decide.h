/* Decides, from results, whether a category belongs in an exclude file. */
#pragma once

#include "bisect/exclude/entries.h"
#include "bisect/result/result.h"

/* The failures that a file is for. --compile-exclude divides them between two. */
typedef enum { SCOPE_ALL, SCOPE_BUILD, SCOPE_RUN } FileScope;

/* Says whether past runs show that a flaky entry has stopped failing. `configuration` may be NULL,
 * and `test_case` is NULL for a whole category. Without a history, `stopped` is NULL. */
typedef struct {
    bool (*stopped)(void *self, const char *configuration, const char *category,
                    const char *test_case);
    void *self;
} FlakeHistory;

/* One configuration's result, indexed by category. */
typedef struct {
    const Result *result;
    FileScope scope;
    char *configuration; /* as reasons spell it */
    Map records;         /* what the result says of each category, by its name */
    StrList untried;
} ConfigurationResult;

/* The results of all the configurations that share one file. A zeroed one is empty. */
typedef struct {
    VEC(ConfigurationResult) configurations;
    Names names;
    bool all_errors;   /* no category stopped early, so a failure that was not seen is gone */
    bool whole_matrix; /* all configurations ran, so a reason that names another is out of date */
    bool no_run;       /* --no-run was given outright, so the file is about building alone */
    FlakeHistory flakes;
} ResultSet;

typedef enum { DECISION_EXCLUDE, DECISION_DROP, DECISION_NOT_TRIED } DecisionKind;

typedef struct {
    DecisionKind kind;
    Reasons reasons;
    const char *why_not_tried; /* empty when the options simply left it out */
} Decision;

/* Borrows the result. */
void result_set_add(ResultSet *results, const Result *result, FileScope scope);
void result_set_free(ResultSet *results);
/* A failure in any configuration keeps a name in the file. It is dropped only if it passes in all
 * of them. */
Decision decide_entry(const ResultSet *results, const Entries *entries, const char *name);

/* Why a flaky entry that has passed in this result may have to stay; NULL if it need not. */
const char *doubt_about_luck(const ResultSet *results, const Result *result, const char *category,
                             const char *test_case);
/* Whether any of the results is of the configuration that the reason is about. */
bool result_set_covers(const ResultSet *results, const Reason *reason);
/* Whether that configuration, which may be NULL, has recorded a run-time failure of the entry. */
bool entry_failed_at_run_time(const Entry *entry, const char *configuration);
