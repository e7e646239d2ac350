/* Gets a toolchain by its name, with the user's --toolchain-fetch. */
#pragma once

#include "bisect/regression/workspaces.h"

/* What the cache calls the toolchain, in place of a commit. */
Digest toolchain_fetch_id(const char *name);
/* Holds the toolchain's entry in the setup, and fetches it unless the cache has it. Returns its
 * prefix. If that is NULL, the setup's verdict and note say why. */
char *toolchain_fetch(Task *task, Workspaces *workspaces, const char *name, Setup *setup);
