/* Probes that no strategy chooses: the ends, and the checks beside the range. */
#pragma once

#include "bisect/regression/hunt.h"

typedef struct {
    Point point;
    size_t candidate; /* or NO_CANDIDATE */
    const char *stage;
    const cJSON *sought; /* as for look_at */
    bool learns;   /* at the failing end: unless all that is sought shows, looks at everything */
    Setup *setup;  /* one that is open already, or NULL */
    size_t record; /* set to its place among the records, or to SIZE_MAX without a verdict */
} Ask;

/* Runs them side by side, or takes them from the journal. `topic` tells the batches of a run apart.
 * False if the run was halted. */
bool ask_all(Task *task, Trace *trace, const char *topic, Ask *asks, size_t count);
/* One probe, in the lane of a slot. */
Verdict ask_probe(Task *task, Trace *trace, const Ask *ask, size_t slot);
/* What the journal calls the point: for an installed toolchain, with its files' fingerprint. */
char *ask_name(const Point *point) NEVER_NULL;
/* The line on standard error. */
void ask_announce(const Trace *trace, const Record *record, const char *more);
