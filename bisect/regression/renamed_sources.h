/* Failing code may be older than its file. Where a commit lacks the object that fails to compile,
 * these are the objects to try in its place. */
#pragma once

#include "bisect/regression/workspaces.h"

typedef struct {
    StrList objects;
    bool renamed; /* the one object is the same source under another name, in any category */
} Forebears;

/* `units` are the finding's categories, as far as the setup's suite has them. */
Forebears forebears_find(const Subject *subject, const Setup *setup, const cJSON *finding,
                         const Bitset *units);
