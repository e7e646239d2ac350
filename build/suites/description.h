/* What a result says of the suite that it is about. */
#pragma once

#include "base/struct_type.h"

typedef struct {
    char *kind; /* the name of its SuiteKind */
    char *source, *build, *command;
    StrList arguments;
    char *combined, *indivisible; /* as in a Suite */
    char *exclude_variable;
    char *filter;        /* the exclude file that the build was configured with */
    StrList features;    /* lit's */
    size_t reused_steps; /* the compiles and links that did not have to run */
    char *unread;
} SuiteDescription;

extern const StructType SUITE_DESCRIPTION_TYPE;
