/* A finding is one failure: what a log shows of it, and what the searches later learn about it.
 * docs/result.md says what each member means. A finding owns all that it points to. */
#pragma once

#include "base/stage.h"
#include "base/struct_type.h"

typedef struct {
    size_t failures, runs;
} FlakeRate;

/* A rule that matched, as --explain shows it. */
typedef struct {
    char *name;
    size_t line, priority;
    bool won;
} RuleMatch;

typedef struct {
    char *author, *date, *subject;
    char *merge; /* the commit that merged it */
    size_t pull_request;
    StrList files;
    char *unread;
} Culprit;

typedef enum { SEARCHED_NOTHING, SEARCHED_COMMITS, SEARCHED_TOOLCHAINS } Searched;

typedef enum {
    REVERT_NOT_TRIED,
    REVERT_CONFIRMS,
    REVERT_CONTRADICTS,
    REVERT_CONFLICTS,
    REVERT_UNKNOWN,
} RevertCheck;

typedef enum {
    BLAME_NOT_ASKED,
    BLAME_SUITE,
    BLAME_COMPILER,
    BLAME_BOTH,
    BLAME_EITHER,
    BLAME_NEITHER,
    BLAME_UNKNOWN,
    BLAME_DRIVER,
} Blame;

/* A commit that `commits --suspects` found a clue in. */
typedef struct {
    char *commit, *subject;
    double chance; /* that it is guilty, going by the clues alone */
    StrList reasons;
    char *unread;
} Suspect;

/* What `commits` or `toolchains` found out about a failure. */
typedef struct {
    Searched searched; /* not stored; it makes JSON show a culprit that was not found as null */
    char *commit, *toolchain;
    StrList candidates, reworded_by, evidence;
    Culprit *culprit;
    VEC(Suspect *) suspects; /* the likeliest first */
    OptionalFlag already_at_good;
    double confidence; /* 0 unless passes may be luck */
    RevertCheck revert;
    Blame blame;
} Regression;

/* A run that the history holds. Each member but the date is NULL where it is not known. */
typedef struct {
    char *date, *commit;
    char *toolchain, *driver, *device; /* as people would name them */
    char *unread;
} PastRun;

/* What `narrow` found out about a failure. */
typedef struct {
    OptionalFlag narrowed, standalone;
    StrList objects, flags, kernels, call_chain;
    char *filter, *bundle, *reduced, *optimised_source;
    char *good_toolchain; /* not stored; the one before the first bad one, after such a hunt */
} Narrowed;

typedef struct {
    /* What the log shows. */
    char *class, *tool, *message, *excerpt, *location, *signature;
    Stage stage; /* never STAGE_COMMAND */
    size_t line, count;
    char *symbol, *demangled, *pass, *advice;
    /* The function that a compiler was working on when it failed, or else the one that asserted. */
    char *function;
    char *rules_version; /* of the built-in rules that made the signature; NULL before 0.2.0 */
    StrList frames;
    StrList mentions; /* the other symbols and object files that the message names */
    bool vague;       /* the signature says nothing of where it happened, as with a bare crash */
    VEC(RuleMatch *) rules;

    /* Where it happened. */
    StrList categories, affected, sources, cases;
    char *target, *configuration;
    char *test, *run; /* its name in ctest, and its arguments in a test list */
    char *cause;      /* the signature of a vague failure, before its target was added to it */
    char *log, *reproduce;
    char *lit, *run_line;

    FlakeRate *flaky;
    bool slow;
    OptionalFlag is_new; /* it is not in the baseline */
    StrList notes;
    /* These two pass between the probes of a regression hunt, and never reach a result. */
    bool together; /* it shows only when its categories are probed as one */
    bool matched;  /* --match fits it */
    PastRun *first_seen, *last_good;
    Regression regression;
    Narrowed narrow;
    char *unread;
} Finding;

/* Owns its findings. A zeroed list is empty. */
typedef VEC(Finding *) Findings;

extern const StructType FINDING_TYPE, CULPRIT_TYPE, REGRESSION_TYPE, FLAKE_RATE_TYPE, PAST_RUN_TYPE,
    NARROWED_TYPE;

Finding *finding_new(void) NEVER_NULL;
/* NULL stays NULL. */
Finding *finding_copy(const Finding *finding);
void finding_free(Finding *finding);
/* False for NULL. */
bool finding_is(const Finding *finding, const char *class);
void finding_set_flaky(Finding *finding, size_t failures, size_t runs);

/* Says which step failed. Two bare crashes are not one failure just because neither said anything,
 * so a vague finding gets the target's name in its signature, and keeps the rest as its `cause`. */
void finding_add_target(Finding *finding, const char *target);

/* The root cause, or NULL if the list is empty. */
Finding *findings_first(const Findings *findings);
/* Appends a copy of each of `more`. */
void findings_add_copies(Findings *findings, const Findings *more);
/* Appends the findings of `from`, which is left empty. */
void findings_move(Findings *findings, Findings *from);
void findings_free(Findings *findings);
