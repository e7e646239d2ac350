/* Works through the units of a suite that builds nothing, with one worker for each slot. */
#pragma once

#include "build/suites/step.h"

typedef Reaction UnitRunner(Task *task, const Probing *probing, size_t unit);

/* Hands each unit to `run`, and waits for all of them. REACT_STOP cancels the rest. Those that took
 * longest go first, so that no long test starts when the other slots have nothing left to do. */
void unit_queue_run(Task *task, const Probing *probing, const Bitset *units, UnitRunner *run);
