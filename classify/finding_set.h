/* The findings of a log, in the order in which they came. Within a category, those that have one
 * signature are merged. Each category keeps findings of its own, since each is excluded by itself.
 */
#pragma once

#include "base/map.h"
#include "classify/finding.h"

enum { MOST_FINDINGS = 100, MOST_FAILED_CATEGORIES = 10000 };

/* A zeroed one is empty. */
typedef struct {
    VEC(Findings *) groups; /* one for each category, and one for the findings of none */
    Map by_category;
    size_t dropped; /* to keep within MOST_FINDINGS in a group, or MOST_FAILED_CATEGORIES */
} FindingSet;

/* Takes ownership of `finding`. */
void finding_set_add(FindingSet *set, Finding *finding);
bool finding_set_has_category(const FindingSet *set, const char *category);
/* Returns the findings, with those of the class "unknown" last, and leaves the set empty. It keeps
 * its count of those that were dropped. */
Findings finding_set_take(FindingSet *set);
