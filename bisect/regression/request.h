/* What `commits` and `toolchains` ask of a regression hunt. */
#pragma once

#include "bisect/engine/run.h"
#include "bisect/probe/settings.h"
#include "bisect/regression/settings.h"

typedef struct {
    const RegressionSettings *settings;
    const SuiteSettings *suite;
    const StrList *operands; /* the range, or the prefixes of the toolchains */
    /* Writes the shell text of another command on the same suite, for the result's `next`. */
    char *(*command_line)(const void *context, const char *command, const StrList *words);
    const void *context;
} HuntRequest;

/* The body of a run whose context is a HuntRequest. */
RunBody hunt_regressions;
