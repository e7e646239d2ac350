/* The reader's second pass. */
#pragma once

#include "bisect/narrow/ptx/module.h"

/* Fills in each item's `name` and `needs`. */
void ptx_resolve_names(PtxModule *module);
