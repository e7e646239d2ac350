/* What a result's cases amount to, given the expectations. */
#pragma once

#include "bisect/probe/known_cases.h"
#include "bisect/result/result.h"

/* Whether the suite is one list of cases, each of which is a unit, as a lit suite is. */
bool units_are_cases(const Result *result);
/* Says of each case whether it was expected, and lists those that pass again. */
void cases_compare(Result *result, const KnownCases *known);
/* Replaces the result's filters by those that skip the failures which `known` lists. */
void cases_write_filters(Result *result, const KnownCases *known);
/* A stored result may have been made with expectations or without. This makes its exclude list fit
 * the choice of now, for the categories that fail only in cases. */
void cases_decide_exclusion(Result *result, bool with_expectations);
/* Marks the skipped cases that the earlier result saw skipped too. */
void cases_mark_old_skips(Result *result, const Result *earlier);
/* The frameworks' own names of the cases that failed or that are known to. */
StrList cases_to_set_aside(const Result *result, const KnownCases *known);
