#include "bisect/regression/renamed_categories.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/git/changes.h"

/* Each source that is gone costs a search for renames. */
enum { MOST_FOLLOWED = 8 };

static StrList sources_of_unit(Suite *suite, size_t unit) {
    StrList objects = {0}, sources = {0};
    if (!suite->spec.kind->compiles) { /* a test of lit is named by its path */
        strlist_take(&sources, path_join(suite->spec.source, suite->units.items[unit].name));
        return sources;
    }
    Bitset *units = bitset_new(suite->units.count);
    bitset_add(units, unit);
    suite->spec.kind->compiles(suite, units, &objects, &sources);
    free(units);
    strlist_free(&objects);
    return sources;
}

static StrList inputs_of(Suite *suite, const Finding *finding) {
    StrList files = {0};
    if (finding->target && suite->spec.kind->dependencies)
        files = suite->spec.kind->dependencies(suite, finding->target);
    vec_each (file, &files)
        path_normalise(*file);
    return files;
}

void category_sources_add(CategorySources *sources, const Setup *setup, const char *site,
                          const Finding *finding) {
    Suite *suite = setup->suite;
    size_t unit = finding->categories.count == 1
                      ? suite_find_unit(suite, finding->categories.items[0])
                      : NO_UNIT;
    if (unit == NO_UNIT || !setup->checkout || map_get(&sources->by_site, site))
        return;
    StrList own = sources_of_unit(suite, unit), inputs = inputs_of(suite, finding);
    StrList *kept = mem_alloc(1, sizeof *kept);
    vec_each (source, &own) {
        const char *path = path_below(*source, setup->checkout);
        if (path && kept->count < MOST_FOLLOWED && (!inputs.count || strlist_has(&inputs, *source)))
            strlist_add(kept, path);
    }
    map_put(&sources->by_site, site, kept);
    strlist_free(&inputs);
    strlist_free(&own);
}

static void release_list(void *list) {
    strlist_free(list);
    free(list);
}

void category_sources_free(CategorySources *sources) {
    map_free(&sources->by_site, release_list);
}

static size_t unit_with_source(Suite *suite, const char *source) {
    for (size_t unit = 0; unit < suite->units.count; unit++) {
        StrList own = sources_of_unit(suite, unit);
        bool found = strlist_has(&own, source);
        strlist_free(&own);
        if (found)
            return unit;
    }
    return NO_UNIT;
}

EarlierCategory earlier_category_find(const CategorySources *sources, const Candidates *candidates,
                                      const Setup *setup, const char *site) {
    EarlierCategory earlier = {NO_UNIT, NULL};
    const StrList *paths = map_get(&sources->by_site, site);
    if (!paths || !candidates_moves_suite(candidates) || candidates->outer)
        return earlier;
    const git_oid *end = &candidates->range->ids[candidates_failing_end(candidates)];
    for (size_t i = 0; i < paths->count && earlier.unit == NO_UNIT; i++) {
        char *name =
            path_exists_in(setup->checkout, paths->items[i])
                ? str_dup(paths->items[i])
                : changes_other_name(candidates->repo, end, paths->items[i], &setup->commit);
        str_set(&earlier.source, name ? path_join(setup->checkout, name) : NULL);
        earlier.unit = name ? unit_with_source(setup->suite, earlier.source) : NO_UNIT;
        free(name);
    }
    return earlier;
}

bool earlier_category_owns(const EarlierCategory *earlier, Suite *suite, const Finding *finding) {
    StrList inputs = inputs_of(suite, finding);
    bool owns =
        finding->stage == STAGE_COMPILE || !inputs.count || strlist_has(&inputs, earlier->source);
    strlist_free(&inputs);
    return owns;
}
