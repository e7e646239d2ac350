/* A category or a program may be older than its name. Where a commit lacks the one that fails to
 * link or to run, its sources are followed through git's renames to the category that had them. */
#pragma once

#include "bisect/regression/workspaces.h"

/* From the name of a site to a StrList of its sources at the failing end, relative to the
 * repository. A zeroed one is empty. */
typedef struct {
    Map by_site;
} CategorySources;

/* `setup` is that of the failing end. */
void category_sources_add(CategorySources *sources, const Setup *setup, const char *site,
                          const Finding *finding);
void category_sources_free(CategorySources *sources);

typedef struct {
    size_t unit;  /* in the setup's suite, or NO_UNIT */
    char *source; /* the absolute path of the source that led there */
} EarlierCategory;

EarlierCategory earlier_category_find(const CategorySources *sources, const Candidates *candidates,
                                      const Setup *setup, const char *site);
/* Whether a finding of that category is about the program that holds the followed source. */
bool earlier_category_owns(const EarlierCategory *earlier, Suite *suite, const Finding *finding);
