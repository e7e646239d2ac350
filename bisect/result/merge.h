/* What merging shards and merging configurations share. */
#pragma once

#include "bisect/result/reading.h"

/* The parts' worst status, their findings, files and notes, and the union of their exclude lists.
 * `name_of` says what a part is called in sentences, in a string that is then freed. */
cJSON *merge_common(const JsonList *parts, char *(*name_of)(const cJSON *part)) NEVER_NULL;
/* Copies the member, if it is there. */
void merge_member(cJSON *whole, const cJSON *part, const char *key);

typedef struct {
    const char *path;
    const cJSON *result; /* of one configuration */
    const cJSON *shard;  /* NULL for a whole run */
} MergeInput;
typedef VEC(MergeInput) MergeInputs;

/* Refuses anything but each shard of one run, once. Sorts `inputs`. */
cJSON *merge_shards(MergeInputs *inputs, Error *error);
