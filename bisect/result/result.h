/* The answer of a command, from which every report is drawn. docs/result.md says what each member
 * means. A result owns all that it points to, and a pointer is NULL where its member does not
 * apply.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/outcome.h"
#include "base/secrets.h"
#include "bisect/result/case_result.h"
#include "build/suites/description.h"
#include "classify/finding.h"

enum { RESULT_FORMAT = 1 };
#define REASON_BUDGET "the budget was spent"

/* A struct's `unread` member keeps what a stored result holds beyond the other members, so that it
 * is passed on; see FIELD_UNREAD. */

/* The first value of each of these enums stands for a member that is left out or not understood. */
typedef enum { RESULT_UNSTATED, RESULT_CLEAN, RESULT_ISOLATED, RESULT_INCONCLUSIVE } ResultStatus;

typedef enum {
    MINIMAL_UNSTATED,
    MINIMAL_SMALLEST,
    MINIMAL_IRREDUCIBLE,
    MINIMAL_UNPROVEN,
} Minimality;

typedef enum {
    CATEGORY_UNSTATED,
    CATEGORY_PASSED,
    CATEGORY_FAILED,
    CATEGORY_CONFLICTS,
    CATEGORY_UNTRIED,
    CATEGORY_SKIPPED, /* all its tests skipped themselves, which is no pass */
    CATEGORY_FILTERED,
} CategoryStatus;

typedef struct {
    char *name;
    CategoryStatus status;
    StrList programs;
    size_t sources;
    double build_seconds, test_seconds;
    bool build_timed, test_timed; /* this run measured the time, so JSON shows even a zero */
    FlakeRate *flaky;
    char *mark;
    char *framework;
    StrList runs;         /* the arguments of each line of a test list that starts it */
    StrList passed_cases; /* the others are in the result's `cases` */
    bool confined;        /* it failed, but only in cases, so it passes without those */
    char *unread;
} Category;

/* One probe of the search, as reports show it. It has either `units` or a `candidate`. */
typedef struct {
    char *stage;
    Outcome outcome;
    double seconds;
    bool reused;
    char *units; /* indices into the result's categories, as "0-3,7" */
    char *candidate, *subject, *note;
    bool placed; /* whether `position` applies; the reader in result_json.c sets it too */
    size_t position;
    char *unread;
} ProbeSummary;

typedef struct {
    char *folder;
    StrList words;
    char *unread;
} Invocation;

typedef struct {
    size_t index, count;
    char *inputs;
    char *unread;
} Shard;

typedef struct {
    StrList tools, variables; /* NAME=VALUE */
    StrList devices;
    /* The suite's commit, and one line on each of the others, as far as they are known. */
    char *commit, *compiler, *driver, *device;
    char *toolchain_id;  /* a digest of the tools, which is not stored */
    bool devices_listed; /* tests were run, so JSON shows even an empty list of devices */
    char *unread;
} Environment;

typedef struct {
    char *good, *bad;
    size_t count;
    bool find_fix;
    bool ranked_only; /* under --suspects, nothing was probed */
    StrList crossed;
    char *unread;
} SearchedRange;

/* The arguments with which a category's programs skip the cases that the expectations list. */
typedef struct {
    char *category, *framework;
    char *run;       /* its arguments in a test list, or NULL */
    char *arguments; /* shell words; NULL if no case is left to run */
} CaseFilter;

/* A mistake in an exclude file. */
typedef struct {
    size_t line;
    char *message, *fix;
    char *unread;
} FileProblem;

typedef VEC(FileProblem *) FileProblems;

/* What `exclude` did to one file, or found in it. */
typedef struct {
    char *path, *diff;
    OptionalFlag changed, written; /* unset under --lint */
    StrList added, removed, not_tried, pinned;
    FileProblems problems;
    char *unread;
} FileUpdate;

/* The findings hold only what is needed to tell which failure is meant. */
typedef struct {
    Findings added; /* "new" in JSON */
    Findings mended, unchanged, unsettled;
    char *unread;
} Baseline;

typedef struct {
    char *xfail, *filter_out;
} LitVariables;

typedef struct {
    char *test, *line;
} LitMark;

typedef struct {
    char *why, *command;
    char *unread;
} NextCommand;

typedef struct Result Result;
typedef VEC(Result *) Results;

struct Result {
    size_t format;
    char *version, *command;
    ResultStatus status;
    bool verified, lint;
    bool cases_listed, marks_listed; /* they were looked for, so JSON shows even an empty list */
    char *reason;
    StrList exclude;
    Findings findings;
    CaseResults cases;
    /* Cases that the expectations list, as CATEGORY/NAME. */
    StrList passing_again, not_started;
    VEC(CaseFilter *) filters;
    StrList only; /* the categories of --only, and so all that `verified` speaks for */
    Minimality minimal;
    OptionalFlag ran;
    double confidence; /* 0 unless passes may be luck */
    SuiteDescription *suite;
    Invocation *invocation;
    char *configuration;
    Results configurations;
    Shard *shard;
    Environment *environment;
    VEC(Category *) categories;
    VEC(ProbeSummary *) probes;
    SearchedRange *range;
    VEC(FileUpdate *) files;
    Baseline *baseline;
    LitVariables *lit;
    VEC(LitMark *) marks;
    StrList notes;
    VEC(NextCommand *) next;
    double seconds;
    char *unread;
};

extern const StructType RESULT_TYPE, CATEGORY_TYPE, PROBE_SUMMARY_TYPE, ENVIRONMENT_TYPE,
    FILE_UPDATE_TYPE, FILE_PROBLEM_TYPE, NEXT_COMMAND_TYPE, SHARD_TYPE, BASELINE_TYPE,
    LIT_VARIABLES_TYPE, LIT_MARK_TYPE, CASE_FILTER_TYPE;
extern const char *const CATEGORY_STATUS_NAMES[CATEGORY_FILTERED + 1];

/* Clean and unverified, with no findings and nothing excluded. */
Result *result_new(const char *command) NEVER_NULL;
/* NULL stays NULL. */
Result *result_copy(const Result *result);
void result_free(Result *result);
void results_free(Results *results);

/* An earlier reason is kept, since it is nearer to the cause. */
void result_set_inconclusive(Result *result, const char *format, ...) PRINTF_LIKE(2);
void result_add_note(Result *result, const char *format, ...) PRINTF_LIKE(2);
void result_add_next(Result *result, const char *why, const char *command);
void result_clear_next(Result *result);
/* Whether `categories` lists the suite's categories, even if it has none. */
bool result_lists_categories(const Result *result);
/* 0 when clean, 1 when isolated and 3 when inconclusive. */
int result_exit_status(const Result *result);

/* Refuses a file that is no result, and one of a newer format. */
Result *result_read(const char *path, Error *error);
/* The last result of this command in the state folder; of any command for NULL. */
Result *result_read_last(const char *state, const char *command, Error *error);
bool result_save(const char *state, const Result *result, Error *error);
/* When that result was saved, as file_time gives it. */
int64_t result_time(const char *state, const char *command);
/* Indented JSON with a final newline. */
char *result_json_text(const Result *result) NEVER_NULL;
/* Those of our environment and of the commands that the result records. */
Secrets result_secrets(const Result *result);
/* A copy in which all text is printable UTF-8, and free of secrets. Whatever leaves the state
 * folder is drawn from one. The result that is saved there keeps its secrets, for later commands.
 */
Result *result_shareable_copy(const Result *result) NEVER_NULL;

/* Merges the shards of one run, or the configurations of a matrix. Refuses a missing or repeated
 * shard, and shards of different inputs. */
Result *result_merge_files(const StrList *paths, Error *error);
/* Sums up results that each have a `configuration`. Takes ownership of them, and empties the list.
 */
Result *result_merge_configurations(Results *results) NEVER_NULL;
