/* How far passes can be believed when a fault shows only some of the time. Before anything is
 * seen, every rate from one run in ten to always is taken as equally likely. */
#pragma once

#include "strategies/sets/evidence.h"

/* The verdicts of the probes that are sure to have held a fault. */
typedef struct {
    size_t failures, passes;
} FlakeCounts;

/* The counts for the fault in these units, which have failed. */
FlakeCounts flake_counts(const Evidence *evidence, const Bitset *units);
/* The chance that a fault with these counts passes `passes` more runs in a row. */
double flake_chance_of_passing(FlakeCounts counts, size_t passes);
/* How many passes in a row leave a chance of at most `risk` that a fault went unseen. */
size_t flake_passes_needed(double risk);
