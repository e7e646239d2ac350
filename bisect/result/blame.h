/* Decides when a failure is the fault of the toolchain or the machine, and of no category. */
#pragma once

#include "bisect/result/result.h"

/* Where three or more categories reach a stage and all of them fail there in one way, none of them
 * is at fault. One finding then stands for them all, and blame_nobody is applied. */
void blame_review(Result *result);
/* Makes the result inconclusive, so that it excludes nothing. Findings that name categories become
 * notes. */
void blame_nobody(Result *result, const char *reason);
