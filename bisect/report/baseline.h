/* What is new, mended and unchanged since an earlier result. */
#pragma once

#include "bisect/result/result.h"

/* Sets the result's baseline, and `is_new` in each of its findings. */
void baseline_compare(Result *result, const Result *earlier);
