/* Works through the units of a suite that builds nothing, with one worker for each slot. */
#pragma once

#include "build/suites/suite.h"

typedef struct UnitQueue UnitQueue;

/* Tries each of the units, and calls unit_queue_done for each. */
typedef void BatchRunner(Task *task, UnitQueue *queue, const size_t *units, size_t count,
                         void *self);

/* Hands `units` to `run` in order, at most `batch_size` at a time, and waits for all of them. */
void unit_queue_run(Task *task, const Observer *observer, const Bitset *units, size_t batch_size,
                    BatchRunner *run, void *self);
/* Tells the observer that the unit is finished. REACT_STOP cancels all the workers instead. */
void unit_queue_done(UnitQueue *queue, size_t unit, Reaction reaction);
