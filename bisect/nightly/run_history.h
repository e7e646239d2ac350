/* One configuration's use of --history: what is known before its run, and what the run adds. */
#pragma once

#include "bisect/nightly/series_name.h"
#include "bisect/nightly/timeline.h"

typedef struct {
    Store *store; /* borrowed */
    RunSubject subject;
    double confidence;
    SeriesName name;
    Series series; /* as it was at the start, and with this run once that is recorded */
    Map costs;     /* from each category's name to its KnownCost */
    /* For each finding of the recorded result, its entry in the series, or NULL. */
    VEC(StoredFailure *) failures;
} RunHistory;

/* The caller frees it either way. */
bool run_history_load(RunHistory *history, Store *store, const RunSubject *subject,
                      double confidence, Error *error);
void run_history_free(RunHistory *history);

/* Records the run, and tells each finding since when it fails, and how often. If the run cannot be
 * recorded, the result becomes inconclusive and this returns false. */
bool run_history_record(RunHistory *history, Result *result);

Stretch run_history_stretch(const RunHistory *history, const StoredFailure *failure);
/* What triage found out about this stretch of the failure, or NULL. */
const Finding *explanation_of(const Series *series, const StoredFailure *failure,
                              const Stretch *stretch);
/* Copies an explanation's culprit, blame, bundle and notes to the finding. */
void explanation_apply(const Finding *explanation, Finding *finding);
/* Stores the failure's explanation, and whether it is traced and bundled. */
bool explanation_save(Store *store, const StoredFailure *failure, Error *error);
