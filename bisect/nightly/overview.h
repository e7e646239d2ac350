/* The answer of `history`: what has failed, since when and how often. docs/nightly.md explains the
 * members. */
#pragma once

#include "bisect/nightly/series.h"

/* In the order in which they are shown. */
typedef enum {
    STANDING_UNSTATED,
    STANDING_FAILING,
    STANDING_FLAKY,
    STANDING_EXPECTED,
    STANDING_UNTRIED, /* it failed, and the later runs could not tell */
    STANDING_MENDED,
    STANDING_COUNT,
} Standing;

extern const char *const STANDING_NAMES[STANDING_COUNT];

/* The letter for each Seen in `recent`. */
#define SEEN_LETTERS "-?.sXFe"

typedef struct {
    char *configuration;
    Standing standing;
    Finding finding; /* with its first_seen and last_good, and what triage found out */
    PastRun *last_seen;
    size_t failures, runs;
    char *recent;
    /* One broken build step can fail many categories. The text and the page show the first of those
     * failures, with the categories of the others, which are folded. */
    StrList also_fails;
    bool folded;
} OverviewFailure;

typedef struct {
    char *configuration;
    PastRun shown;
    char *command, *status;
    double seconds;
    size_t night; /* counted from 1; the shards of one run share it */
    bool compiler_changed, driver_changed;
    StrList changes; /* sentences */
} OverviewRun;

/* Both lists are grouped by configuration, in the same order. */
typedef struct {
    size_t format;
    char *version, *command;
    VEC(OverviewFailure *) findings;
    VEC(OverviewRun *) runs; /* oldest first */
} Overview;

/* One configuration's stretch of those lists. */
typedef struct {
    const char *name;
    OverviewFailure *const *failures;
    OverviewRun *const *runs;
    size_t failure_count, run_count;
} OverviewPart;

typedef VEC(OverviewPart) OverviewParts;

/* Of every series, or only of the configuration with this name. NULL on error. */
Overview *overview_read(Store *store, const char *configuration, double confidence, Error *error);
void overview_free(Overview *overview);
/* Release it with vec_free. */
OverviewParts overview_parts(const Overview *overview);

char *overview_json(const Overview *overview) NEVER_NULL;
