/* The set search over a suite's units: in its combined program, or in its --command. */
#pragma once

#include "bisect/probe/probe.h"
#include "strategies/sets.h"

typedef struct {
    const Bitset *units, *preferred; /* over the suite's units; `preferred` may be NULL */
    bool run;
} TogetherRequest;

/* Adds its findings and probes to the result, with its verified, minimal and confidence. Returns
 * the units to exclude; NULL when nobody is to blame. */
Bitset *together_search(Task *task, Run *run, Suite *suite, const TogetherRequest *request,
                        cJSON *result);
