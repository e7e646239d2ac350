/* Joins the shards of one run, claiming no more than they saw between them. */
#pragma once

#include "bisect/result/result.h"

typedef struct {
    const char *path;
    const Result *result; /* of one configuration */
    const Shard *shard;   /* NULL for a whole run */
} MergeInput;
typedef VEC(MergeInput) MergeInputs;

/* Refuses anything but each shard of one run, once. Sorts `inputs`. */
Result *merge_shards(MergeInputs *inputs, Error *error);
