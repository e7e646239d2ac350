/* The four facts at the top of every report: the suite's commit, the compiler, the driver and the
 * device. */
#pragma once

#include "bisect/result/result.h"
#include "build/suites/suite.h"

/* Picks them from the environment's `tools` and `devices`, and from the suite. */
void summarise_environment(Environment *environment, const Suite *suite);
