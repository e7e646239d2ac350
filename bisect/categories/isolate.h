/* What fails, why, and what is the least to exclude: the answer of `categories` and `exclude`. */
#pragma once

#include "bisect/probe/probe.h"

typedef struct {
    const StrList *left_out;  /* never built; unknown names are ignored. May be NULL */
    const StrList *preferred; /* excluded already: tried first, and kept when that costs no more */
} IsolateRequest;

/* A result for the categories that --only and --shard select. NULL for bad input. */
cJSON *isolate_suite(Task *task, Run *run, Suite *suite, const IsolateRequest *request);
/* The same from a spec; a failed configure gives an inconclusive result. */
cJSON *isolate(Task *task, Run *run, const SuiteSpec *spec, const IsolateRequest *request);
/* The units that --only and --shard select. NULL for an unknown name. */
Bitset *isolate_selection(Run *run, const Suite *suite);
/* Refuses a tree in which no category was found. */
bool isolate_check_suite(Run *run, const Suite *suite);
/* The result for a suite that probe_open could not open; NULL for bad input. */
cJSON *isolate_unopened(Run *run, const Verdict *verdict);
