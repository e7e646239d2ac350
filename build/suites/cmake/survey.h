/* Builds the chosen categories in one keep-going build, and runs the tests of each as soon as all
 * that it needs is built. */
#pragma once

#include "build/suites/suite.h"

/* A member of CMAKE_SUITE. */
bool cmake_survey(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                  Error *error);
