/* Builds a compiler from a checkout with the user's --toolchain-build. */
#pragma once

#include "bisect/regression/workspaces.h"

#define PREFIX_VARIABLE "CTSBISECT_PREFIX"

/* Of all that, besides the commit, decides what gets installed. */
Digest recipe_digest(const Lanes *lanes);
/* Holds the commit's entry in the setup, and builds it in the setup's checkout unless the cache has
 * it. When there is no toolchain, the setup's verdict and note say why. */
bool recipe_install(Task *task, Lanes *lanes, const git_oid *commit, Setup *setup);
/* Those that would send a script's git commands to the user's repository. */
void unset_git_variables(StrList *env);
