/* Searches for the sets of units that fail together, in a suite's combined program or in its
 * --command. */
#pragma once

#include "bisect/probe/probe.h"

typedef struct {
    const Bitset *units, *preferred; /* over the suite's units; `preferred` may be NULL */
    bool run;
} CombinedRequest;

/* Adds its findings and probes to the result, and sets its verified, minimal and confidence.
 * Returns the units to exclude; NULL when no unit is to blame. */
Bitset *combined_search(Task *task, Run *run, Suite *suite, const CombinedRequest *request,
                        Result *result);
