/* The combined program over a subset of the categories: one link of objects that exist already,
 * written outside the build. These are members of CMAKE_SUITE. */
#pragma once

#include "build/suites/cmake/model.h"

bool combined_try(Task *task, Suite *suite, const Bitset *units, bool run, const Observer *observer,
                  Error *error);
Digest combined_fingerprint(Suite *suite, const Bitset *units);
Bitset *combined_suspects(Suite *suite, const StrList *mentions);
/* Removes the linked programs that no probe is using, but for the last one that linked. `latest`
 * is NULL when none will be needed again. */
void combined_tidy(CmakeSuite *model, const Relink *latest);
