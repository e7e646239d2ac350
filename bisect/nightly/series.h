/* A series is the runs of one configuration, with what failed in them, as the store holds it. */
#pragma once

#include "base/digest.h"
#include "base/map.h"
#include "bisect/nightly/circumstances.h"
#include "bisect/nightly/store.h"

/* The values of these two enums are stored. */

/* How far a category got in a run. */
typedef enum { REACHED_NOTHING, REACHED_TRIAL, REACHED_BUILD, REACHED_END } Reached;

/* What one run says of one failure. */
typedef enum {
    SEEN_UNTRIED,
    SEEN_HIDDEN, /* another failure came first, or the tests were not run */
    SEEN_PASS,
    SEEN_SKIP,
    SEEN_FAIL,
    SEEN_FLAKE,
    SEEN_EXPECTED,
    SEEN_COUNT,
} Seen;

typedef struct {
    int64_t id;
    char *command, *status;
    double seconds;
    Circumstances *circumstances;
    uint8_t *progress;
    size_t progress_size;
    Reached furthest;
    size_t shard, shard_count;
    size_t
        night; /* counted from 0. The shards of one run share a night; any other run has its own */
} StoredRun;

typedef struct {
    char *name;
    size_t position;
    double build_seconds, test_seconds, shard_seconds;
    int64_t last_without; /* the id of the last run before one listed it, or 0 */
} StoredCategory;

#define STILL_OPEN INT64_MAX

typedef struct {
    int64_t first_run, end_run; /* ids; the end is not included */
    Seen outcome;
} Span;

typedef struct {
    int64_t id;
    char *key;
    Stage stage;
    char *class, *message;
    char *signature; /* NULL for a test case */
    StrList categories, cases;
    VEC(Span) spans;
    int64_t explained_since;
    Finding *explanation; /* may be NULL */
    bool traced, bundled; /* triage has done all that it can of each */
} StoredFailure;

typedef struct {
    int64_t id; /* 0 if the store has no such series yet */
    char *name;
    VEC(StoredRun) runs; /* oldest first */
    VEC(StoredCategory *) categories;
    VEC(StoredFailure *) failures;
    Map category_by_name, failure_by_key;
} Series;

enum { RECENT_NIGHTS = 60 };

/* Which test cases to load. A large suite's old flakes are most of its history. */
typedef enum {
    CASES_ALL,
    CASES_RECENT,  /* those that did not pass in one of the recent nights */
    CASES_LASTING, /* those that have not passed since */
} CasesWanted;

/* Both are called within a transaction. */
int64_t series_find(Store *store, const char *key);
Series series_load(Store *store, int64_t id, CasesWanted wanted);
void series_free(Series *series);
/* The index of the first run of the latest `count` nights. */
size_t series_latest_nights(const Series *series, size_t count);

Reached run_reached(const StoredRun *run, const StoredCategory *category);
Digest failure_key_of_finding(const Finding *finding);
Digest failure_key_of_case(const char *category, const char *name);
/* The key of a category's failure that came once, and so is no finding. */
Digest failure_key_of_one_off(const char *category);

static inline bool seen_failing(Seen seen) {
    return seen >= SEEN_FAIL;
}
