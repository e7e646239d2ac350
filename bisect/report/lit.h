/* What a result means for those who run lit themselves. */
#pragma once
#include "bisect/report/document.h"
#include "bisect/result/query.h"

/* Gives the result of a lit suite, and each of its configurations, values for
 * LIT_XFAIL and LIT_FILTER_OUT under which lit passes. */
void lit_add_values(Result *result);

/* Gives a matrix its marks: for each test that fails on only some configurations, the XFAIL: or
 * UNSUPPORTED: line that says so in their features. */
void lit_add_marks(Result *result);

/* Whether XFAIL serves a test with these findings, which may be NULL. */
bool lit_fails_steadily(const FindingRefs *findings);

void outline_lit(Document *document, const Result *result);
