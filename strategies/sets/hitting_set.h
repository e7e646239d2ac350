/* Chooses the exclude list: the cheapest list of units that has a member of each failing set. */
#pragma once

#include "strategies/sets/evidence.h"

typedef VEC(const Bitset *) BorrowedSets;

/* The cheapest list has the fewest units; then the fewest of `last_resort`; then the least loss;
 * then the most preferred units. No unit can be dropped from `list`. Returns false if the limit
 * on work was reached before it was proved that no list is shorter. */
bool hitting_set_choose(const SetContext *context, const Bitset *last_resort,
                        const BorrowedSets *sets, Bitset *list);
