/* One keep-going build: runs a plan's edges in parallel, each as a step of its category, and each
 * test program as soon as it is linked. */
#pragma once

#include "build/suites/cmake/model.h"

/* `plan` is NULL for a build that only prepares a link, and then no unit is said to finish. Returns
 * whether every goal was reached. */
bool drive_goals(Task *task, const Probing *probing, const Goals *goals, const SurveyPlan *plan);

/* The sh commands that run the command by hand, response file and all. */
char *drive_script(const NinjaCommand *command) NEVER_NULL;
