/* Tells a broken toolchain or machine from categories that fail alike for a reason of their own. */
#pragma once

#include "bisect/probe/probe.h"

/* Blames nobody if all categories fail alike; see blame_review. Before that it tries some of
 * `others`, which are the categories that --only left out. */
void common_failure_review(Task *task, Run *run, Suite *suite, const Bitset *others,
                           Result *result);
