/* A baseline whose signatures were made by other built-in rules than today's. */
#pragma once

#include "base/map.h"
#include "bisect/result/result.h"

/* Returns a copy of one configuration's earlier result in which a failure that `now` has too bears
 * today's signature. `undecided` is given the findings of `now` that the earlier rules would have
 * passed over, where the earlier log is not there to say whether they are old. */
Result *older_baseline_translate(const Result *earlier, const Result *now,
                                 Map *undecided) NEVER_NULL;
