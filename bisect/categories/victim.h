/* Tells which of the categories that fail together at run time shows the failure. The others have
 * done the damage. */
#pragma once

#include "bisect/result/result.h"

/* One of the finding's categories, or NULL if nothing shows which. */
const char *victim_of(const Finding *finding, const Result *result);
