/* The history of each configuration, opened as --history says. */
#pragma once

#include "bisect/cli/options.h"
#include "bisect/exclude/decide.h"
#include "bisect/nightly/run_history.h"

/* One for each configuration, in order. One without --history has no store. */
typedef VEC(RunHistory) Histories;

/* Refuses a file that cannot be used, before any probe is spent. The caller closes them either way.
 */
bool histories_open(Histories *histories, const Options *options, Error *error);
void histories_close(Histories *histories);
/* For `exclude`, which asks whether a flaky entry may go. It borrows the histories. */
FlakeHistory histories_of_flakes(Histories *histories);
