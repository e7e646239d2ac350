/* Made-up nights of a large suite, which are recorded as a gate's would be. */
#pragma once

#include "bisect/nightly/store.h"

/* The suite has 100 categories. One case in ten is skipped, and one in a hundred fails as the
 * expectations say; of those, a hundredth are mended each night and as many others break. Five
 * findings a night are news, and last for three nights. */
typedef struct {
    size_t cases;
    size_t flaky_cases;   /* how many of them are flaky */
    size_t flakes;        /* how many of those fail in one night */
    bool cases_are_units; /* each case is a category of its own, as in a lit suite */
} NightsWorld;

/* The same number always gives the same night. */
bool nights_record(Store *store, const NightsWorld *world, size_t night, Error *error);
