/* Takes the findings of an earlier search down to the fewest objects, test cases or compiler flags
 * that still show the same signature, and writes a bundle for each where that is asked for. */
#pragma once

#include "bisect/narrow/settings.h"
#include "bisect/probe/probe.h"

typedef struct {
    const SuiteSettings *suite;
    NarrowSettings settings;
    const char *folder;       /* where bundles go; absolute */
    const Findings *findings; /* with absolute paths to their logs and reproducers */
    bool ran;                 /* the earlier search ran the tests */
    bool unfiltered;          /* it also built what the suite's configuration excludes */
} NarrowRequest;

/* The result has a copy of each finding, in the same order, and after those any failures that they
 * had hidden. NULL for bad input. */
Result *narrow_findings(Task *task, Run *run, const NarrowRequest *request);
