/* Which kernels reach a function or a variable. Taking a function's address counts as a call. */
#pragma once

#include "bisect/narrow/ptx/module.h"

/* The top-level items of this name. */
Bitset *ptx_items_named(const PtxModule *module, const char *name) NEVER_NULL;

typedef struct {
    StrList kernels; /* in the order of the module */
    StrList chain;   /* a shortest path from one of them to a target, with both ends */
} PtxCallers;

/* A target that is a kernel reaches itself. */
PtxCallers ptx_callers(const PtxModule *module, const Bitset *targets);
void ptx_callers_free(PtxCallers *callers);
