/* When no category is to blame. */
#pragma once

#include "base/json.h"

/* Where three or more categories reach a stage, and all of them fail there in one way, the cause is
 * the toolchain's or the machine's: the result becomes as blame_nobody leaves it. */
void blame_review(cJSON *result);
/* Makes the result inconclusive and excludes nothing. Findings that name categories become notes.
 */
void blame_nobody(cJSON *result, const char *reason);
