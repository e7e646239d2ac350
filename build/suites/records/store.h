/* The outputs of earlier steps, which all the builds of one state folder share. Each output path
 * has a folder there, with the few versions of it that were used last. */
#pragma once

#include "build/suites/records/inputs.h"
#include "build/suites/suite.h"

/* Keeps the outputs of a step that has passed. A failure costs only a later compile. */
void store_put(const StepStore *store, const StepFiles *step, const StepRecord *record);
/* Puts in place the outputs of a step that had the same command and inputs, and gives its record.
 */
bool store_restore(const StepStore *store, BuildContext *build, const StepFiles *step,
                   StepRecord *found);
/* The record of the last step that made this output, whatever its inputs were. */
StepRecord store_latest(const StepStore *store, const KnownFile *output);
