/* Checks the paths of the reports before hours are spent on a run. */
#pragma once

#include "bisect/cli/options.h"

/* Refuses a report that cannot be written, one that would overwrite another report or an input,
 * and a --baseline that cannot be read. Each command calls this before it starts its work. */
bool options_check_reports(const Options *options, Error *error);
