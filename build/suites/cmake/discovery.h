/* gtest_discover_tests and catch_discover_tests make a test of each case of a program. ctest knows
 * those only once the program is built, so such programs are built before ctest is asked. */
#pragma once

#include "build/suites/cmake/model.h"

/* Lists the tests. It builds the programs whose cases are to be categories of their own. */
bool discovery_list(Task *task, const Probing *probing, CtestTests *tests);
/* Brings the tests of these categories of a layout up to date. */
bool discovery_refresh(Task *task, const Probing *probing, const Bitset *units);
