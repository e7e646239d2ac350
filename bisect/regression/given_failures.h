/* A hunt may be given the failures to trace, from an earlier run or from a CI job's log. In these
 * functions `given` is NULL if it was not. */
#pragma once

#include "bisect/result/query.h"
#include "build/suites/suite.h"

/* Those of the findings at the failing end that are to be traced. */
FindingRefs given_failures_select(const Findings *given, const FindingRefs *seen);
/* The categories that are enough to see them all again. Empty if that takes the whole suite. */
StrList given_failures_categories(const Findings *given, const Suite *suite);
/* Whether a probe found each of them, so that their targets can be tried at once. */
bool given_failures_name_targets(const Findings *given);
bool given_failures_need_running(const Findings *given);
FindingRefs first_of_each_signature(const Findings *findings);
/* Adds a note for each that did not show again with its signature. */
void given_failures_note_missing(Result *result, const Findings *given, const Map *signatures);
