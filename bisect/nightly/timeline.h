/* What the runs of a series say of one failure. */
#pragma once

#include "bisect/nightly/series.h"

#define NO_RUN SIZE_MAX

/* A Seen for each run of the series. The caller frees it. */
uint8_t *timeline_of(const Series *series, const StoredFailure *failure) NEVER_NULL;

/* The failure's latest stretch. Runs are indices into the series, or NO_RUN. */
typedef struct {
    size_t first_seen, last_seen;
    size_t last_good; /* the last run before first_seen that could have shown it, and did not */
    size_t failures, runs; /* from first_seen on, counting only the runs that could tell */
    bool flaky;
    bool over; /* it has passed since; for a flaky one, often enough to be sure */
} Stretch;

Stretch stretch_of(const Series *series, const uint8_t *timeline, double confidence);

/* Whether a category, or one of its cases, has passed so many runs in a row that it has stopped
 * being flaky. `name` is NULL for the whole category. */
bool flake_has_stopped(const Series *series, const char *category, const char *name,
                       double confidence);
