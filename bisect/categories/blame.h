/* Recognises a result in which no category is to blame. */
#pragma once

#include "bisect/result/result.h"

/* Where three or more categories reach a stage, and all of them fail there in one way, the cause is
 * the toolchain's or the machine's. The result then becomes as blame_nobody leaves it. */
void blame_review(Result *result);
/* Makes the result inconclusive and excludes nothing. Findings that name categories become notes.
 */
void blame_nobody(Result *result, const char *reason);
