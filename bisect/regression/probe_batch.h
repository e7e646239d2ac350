/* Probes that no strategy chooses: the ends, and the checks beside the range. */
#pragma once

#include "bisect/regression/hunt.h"

typedef struct {
    Point point;
    size_t candidate; /* or NO_CANDIDATE */
    const char *stage;
    const FindingRefs *sought; /* as for probe_targets */
    /* This is the failing end. Its findings become tracked failures, and the whole suite is tried
     * unless all that are sought show. */
    bool finds_failures;
    bool clean;    /* its workspace must hold nothing from a probe of another point */
    Setup *setup;  /* one that is open already, or NULL */
    size_t record; /* set to its place among the records, or to SIZE_MAX without a verdict */
} ProbeRequest;

/* Runs the probes side by side, or takes their verdicts from the journal. `topic` tells the batches
 * of a run apart; with NULL, the journal is not asked. Returns false if the run was halted. */
bool probe_batch(Task *task, Hunt *hunt, const char *topic, ProbeRequest *requests, size_t count);
/* Runs one probe, in the workspace of a slot. */
Verdict probe_request(Task *task, Hunt *hunt, const ProbeRequest *request, size_t slot);
/* What the journal calls the point. An installed toolchain is named by a digest of its files. */
char *point_name(const Hunt *hunt, const Point *point) NEVER_NULL;
/* Prints the probe's line on standard error, with `more` at its end. */
void announce_probe(const Hunt *hunt, const Record *record, const char *more);
