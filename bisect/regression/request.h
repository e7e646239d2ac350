/* What `commits` and `toolchains` ask of a regression hunt. */
#pragma once

#include "bisect/engine/run.h"
#include "bisect/probe/settings.h"
#include "bisect/regression/settings.h"

typedef struct {
    Searched searched; /* commits or toolchains */
    const RegressionSettings *settings;
    const SuiteSettings *suite;
    const StrList *operands; /* the range, or the prefixes or names of the toolchains */
    /* Writes the shell text of another command on the same suite, for the result's `next`. */
    char *(*command_line)(const void *context, const char *command, const StrList *words);
    const void *context;
    /* The failures to trace, from an earlier run or from a log. They are first seen again at the
     * failing end. NULL traces all that fail there. */
    const Findings *findings;
    bool doubts_good; /* the old end may well fail too, so it is probed first */
    /* The result gets a finding for each site that shows a signature, and not one for them all. */
    bool answers_each_site;
} HuntRequest;

/* The body of a run whose context is a HuntRequest. */
RunBody hunt_regressions;
