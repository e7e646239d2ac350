/* What `narrow` goes on from. */
#pragma once
#include "bisect/cli/options.h"

#include "base/json.h"

/* The findings of one configuration, and the options that they were made with. */
typedef struct {
    Options options;
    cJSON *result; /* with only the findings that were asked for, and absolute paths in them */
} Origin;
typedef VEC(Origin) Origins;

/* Reads the newest result of a search in the state folder. False for bad input; free them anyway.
 */
bool origins_load(Origins *origins, const Options *typed, Error *error);
void origins_free(Origins *origins);
