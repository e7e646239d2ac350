/* What `narrow` starts from: the findings of the last search, and the options that made them. */
#pragma once

#include "bisect/cli/options.h"
#include "classify/finding.h"

/* One configuration of the last search. */
typedef struct {
    Options options;
    Findings findings; /* only those that were asked for, with absolute paths in them */
    bool ran;          /* the search ran the tests */
    bool unfiltered;   /* it also built what the suite's configuration excludes */
} Origin;

typedef VEC(Origin) Origins;

/* Reads the newest result of a search in the state folder. False for bad input; the caller frees
 * the origins in either case. */
bool origins_load(Origins *origins, const Options *typed, Error *error);
void origins_free(Origins *origins);
