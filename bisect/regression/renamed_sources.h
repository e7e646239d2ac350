/* Failing code may be older than its file. Where a commit lacks the object that fails to compile,
 * these are the objects to try in its place. */
#pragma once

#include "bisect/regression/workspaces.h"

typedef struct {
    StrList objects;
    bool renamed; /* the one object is the same source under another name, in any category */
} EarlierSources;

/* `units` are the finding's categories, as far as the setup's suite has them. */
EarlierSources earlier_sources_find(const Candidates *candidates, const Setup *setup,
                                    const Finding *finding, const Bitset *units);
