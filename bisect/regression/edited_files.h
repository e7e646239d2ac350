/* Before anything is known to fail, the range itself says where to look first. */
#pragma once

#include "bisect/regression/candidates.h"

/* The files that the range's newest commits change, as paths in `checkout`. Those that were worked
 * on most come first. */
StrList edited_files(const Candidates *candidates, const char *checkout);
