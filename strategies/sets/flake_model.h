/* How far passes can be believed when a fault shows only some of the time. Before anything is
 * seen, every rate from one run in ten to always is taken as equally likely. */
#pragma once

#include "strategies/sets/evidence.h"

/* The probes that are sure to have held a fault. */
typedef struct {
    size_t failures, passes;
} Showing;

/* Of the fault in these units, which failed. */
Showing luck_showing(const Evidence *evidence, const Bitset *units);
/* The chance that such a fault stays hidden for `passes` more runs. */
double luck_of_hiding(Showing showing, size_t passes);
/* The passes in a row that a fault not yet seen survives with a chance of at most `risk`. */
size_t luck_passes_for(double risk);
