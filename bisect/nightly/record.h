/* Adds one run to the store. */
#pragma once

#include "bisect/nightly/series.h"
#include "bisect/nightly/series_name.h"

/* How many of a series' latest nights are all kept. */
enum { NIGHTS_KEPT = 500 };

typedef struct {
    const SeriesName *name;
    const Circumstances *circumstances;
    const Result *result; /* without secrets */
    double confidence;
} NewRun;

/* In one transaction, records the run, thins the old ones, and loads the series as it then is,
 * unless `series` is NULL. The caller frees it either way. */
bool record_run(Store *store, const NewRun *run, Series *series, Error *error);
