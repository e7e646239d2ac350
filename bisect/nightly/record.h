/* Adds one run to the store. */
#pragma once

#include "bisect/nightly/series.h"
#include "bisect/nightly/series_name.h"

/* How many of a series' latest runs are all kept. */
enum { RUNS_KEPT = 500 };

typedef struct {
    const SeriesName *name;
    const Circumstances *circumstances;
    const Result *result; /* without secrets */
    double confidence;
} NewRun;

/* In one transaction, records the run, thins the old ones, and loads the series as it then is. The
 * caller frees `series` either way. */
bool record_run(Store *store, const NewRun *run, Series *series, Error *error);
