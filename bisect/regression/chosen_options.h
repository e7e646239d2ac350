/* A build's CMake cache mixes what the user chose with the defaults of today's commit. Only the
 * choices may be passed on to other commits, whose defaults may differ. */
#pragma once

#include "bisect/regression/workspaces.h"

/* Replaces the arguments of `spec`, which is the workspaces' own, by the user's choices in its
 * build, followed by those that were `typed`. */
void keep_chosen_options(Task *task, Workspaces *workspaces, SuiteSpec *spec, const StrList *typed);
