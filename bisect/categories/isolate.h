/* What fails, why, and what is the least to exclude: the answer of `categories` and `exclude`. */
#pragma once

#include "bisect/probe/known_cases.h"
#include "bisect/probe/probe.h"

typedef struct {
    const SuiteSettings *settings;
    const StrList *left_out;  /* never built; unknown names are ignored. May be NULL */
    const StrList *preferred; /* excluded already: tried first, and kept when that costs no more */
    /* The expectations, or NULL. With them, a category that fails only in cases stays in. */
    const KnownCases *known;
} IsolateRequest;

/* A result for the categories that --only and --shard select. NULL for bad input. */
Result *isolate_suite(Task *task, Run *run, Suite *suite, const IsolateRequest *request);
/* The same from a spec; a failed configure gives an inconclusive result. */
Result *isolate(Task *task, Run *run, const SuiteSpec *spec, const IsolateRequest *request);
