/* Which of a suite's units a run is about. */
#pragma once

#include "bisect/probe/settings.h"
#include "build/suites/suite.h"

/* The units that --only, --test-list and --shard select. NULL for an unknown name. */
Bitset *selection_of(const Suite *suite, const SuiteSettings *settings, Error *error);
/* The programs that the test list starts, and that the suite does not have. */
StrList selection_missing_programs(const Suite *suite);
/* Refuses a tree in which no category was found. */
bool selection_check_suite(const Suite *suite, Error *error);
