/* Builds a compiler from a checkout with the user's --toolchain-build. */
#pragma once

#include "bisect/regression/workspaces.h"

#define PREFIX_VARIABLE "CTSBISECT_PREFIX"

/* A digest of all that, besides the commit, decides what gets installed. */
Digest recipe_digest(const Workspaces *workspaces);
/* Holds the commit's entry in the setup, and builds it in the setup's checkout unless the cache has
 * it. When there is no toolchain, the setup's verdict and note say why. */
bool recipe_install(Task *task, Workspaces *workspaces, const git_oid *commit, Setup *setup);
/* Unsets the variables that would send a script's git commands to the user's repository. */
void unset_git_variables(StrList *env);
