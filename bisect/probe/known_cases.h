/* What the expectations say of each case, in the form that a run needs. */
#pragma once

#include "base/digest.h"
#include "base/map.h"
#include "build/frameworks/case_status.h"

typedef struct {
    char *pattern; /* CATEGORY/CASE, or the case alone */
    CaseStatus status;
    bool wildcards; /* a star in the pattern matches any text */
    bool pinned;
    bool damages; /* it makes other cases fail */
} KnownCase;

/* A zeroed one is empty. */
typedef struct KnownCases {
    VEC(KnownCase *) all, with_wildcards;
    Map exact;
    bool gates;      /* the run only asks for news, and does not try whether each entry is needed */
    bool bare_names; /* the suite is one list of cases, so patterns may leave out the category */
} KnownCases;

/* Copies the entry. */
void known_cases_add(KnownCases *known, const KnownCase *entry);
void known_cases_free(KnownCases *known);
/* Of all that could change a run. `known` may be NULL. */
Digest known_cases_digest(const KnownCases *known);

/* The entry for this case, or NULL. A pin comes first, then a whole name, then the first pattern.
 * `known` and `category` may be NULL. */
const KnownCase *known_case_find(const KnownCases *known, const char *category, const char *name);
/* False if the entry, or any of the entries, cannot be of this category. */
bool known_case_concerns(const KnownCase *entry, const char *category);
bool known_cases_concern(const KnownCases *known, const char *category);

/* Whether a run leaves the case out. `entry` may be NULL, here and below. */
bool known_case_is_held_back(const KnownCases *known, const KnownCase *entry);
/* Whether the entry foresees this outcome. A worse one is news. */
bool known_case_allows(const KnownCase *entry, CaseStatus status);

/* Whether the text fits a pattern in which only the star is special. */
bool wildcard_matches(const char *pattern, const char *text);
