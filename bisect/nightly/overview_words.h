/* The words that the text and the page of `history` share. The caller frees each string. */
#pragma once

#include "bisect/nightly/overview.h"

/* The length of the day at the start of a run's date. */
enum { DAY_LENGTH = 10 };

/* By Standing. */
extern const char *const STANDING_HEADINGS[STANDING_COUNT];
/* By Seen. */
extern const char *const SEEN_MEANINGS[SEEN_COUNT];

/* "14 runs from DAY to DAY: 2 failing, 1 flaky" */
char *words_for_part(const OverviewPart *part) NEVER_NULL;
/* Its categories, and its case if it has just one. */
char *words_for_place(const OverviewFailure *failure) NEVER_NULL;
/* Since when and how often, as a sentence. */
char *words_for_dates(const OverviewFailure *failure) NEVER_NULL;
/* What triage found to be the cause, as a sentence; or NULL. */
char *words_for_cause(const OverviewFailure *failure);
size_t count_standing(const OverviewPart *part, Standing standing);
/* The categories of the failures that were folded into this one, or NULL. */
char *words_for_others(const OverviewFailure *failure);
