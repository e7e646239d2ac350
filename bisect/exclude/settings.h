/* The options of `exclude` and `gate`. */
#pragma once

#include "base/strlist.h"

typedef struct {
    char *file; /* the operand, or the configuration's */
    char *compile_file, *expectations;
    StrList from; /* results to take, in place of a run */
    bool check, lint;
} ExcludeSettings;
