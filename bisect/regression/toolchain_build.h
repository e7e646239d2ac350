/* Builds a compiler from a checkout with the user's --toolchain-build. */
#pragma once

#include "bisect/regression/workspaces.h"

#define PREFIX_VARIABLE "CTSBISECT_PREFIX"

/* A digest of all that, besides the commit, decides what gets installed. */
Digest recipe_digest(const Workspaces *workspaces);
/* The variables that the user gave for every probe, less those that name the toolchain. */
StrList recipe_env(const Workspaces *workspaces);
bool prefix_holds_files(const char *prefix);
/* Holds the entry of this commit in the setup, and waits while another probe is filling it. */
ToolchainStatus toolchain_await(Task *task, Workspaces *workspaces, const char *commit,
                                Setup *setup);
/* Holds the commit's entry in the setup, and builds it in the setup's checkout unless the cache has
 * it. With `clean`, an entry that was built incrementally is built again. When there is no
 * toolchain, the setup's verdict and note say why. */
bool recipe_install(Task *task, Workspaces *workspaces, const git_oid *commit, bool clean,
                    Setup *setup);
/* Unsets the variables that would send a script's git commands to the user's repository. */
void unset_git_variables(StrList *env);
