/* What a result means for those who run lit themselves. */
#pragma once
#include "bisect/report/document.h"
#include "bisect/result/reading.h"

/* Gives the result of a lit suite, and each of its configurations, the member "lit": values for
 * LIT_XFAIL and LIT_FILTER_OUT under which lit passes. */
void lit_add_values(cJSON *result);

/* Gives a matrix "marks": for each test that fails on only some configurations, the XFAIL: or
 * UNSUPPORTED: line that says so in their features. */
void lit_add_marks(cJSON *result);

/* Whether XFAIL serves a test with these findings, which may be NULL. */
bool lit_fails_steadily(const JsonList *findings);

void outline_lit(Document *document, const cJSON *result);
