#include "bisect/regression/renamed_sources.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/git/changes.h"

typedef struct {
    StrList objects, sources;
} Compiles;

static Compiles compiles_of(Suite *suite, const Bitset *units) {
    Compiles compiles = {0};
    suite->spec.kind->compiles(suite, units, &compiles.objects, &compiles.sources);
    return compiles;
}

static void compiles_free(Compiles *compiles) {
    strlist_free(&compiles->objects);
    strlist_free(&compiles->sources);
}

static const git_oid *failing_end(const Candidates *candidates) {
    return &candidates->range->ids[candidates_failing_end(candidates)];
}

static void add_renamed(StrList *objects, const Candidates *candidates, const Setup *setup,
                        const char *source) {
    char *whole = path_join(setup->suite->spec.source, source);
    const char *path = path_below(whole, setup->checkout);
    char *name =
        path ? changes_other_name(candidates->repo, failing_end(candidates), path, &setup->commit)
             : NULL;
    Compiles all = name ? compiles_of(setup->suite, NULL) : (Compiles){0};
    for (size_t i = 0; i < all.objects.count && !objects->count; i++)
        if (str_equal(path_below(all.sources.items[i], setup->checkout), name))
            strlist_add(objects, all.objects.items[i]);
    compiles_free(&all);
    free(name);
    free(whole);
}

/* The name of the file that holds the error, unless that is the source itself. */
static char *header_of(const Finding *finding, const char *source) {
    const char *place = path_name(str_or(finding->location, ""));
    char *name = str_slice(place, strcspn(place, ":"));
    if (!*name || str_equal(name, path_name(source)))
        str_set(&name, NULL);
    return name;
}

/* Code can only have moved from a source that is gone or changed at the failing end. And a header
 * may have been broken before the new source came to use it, which one other user shows. */
static void add_neighbours(StrList *objects, const Candidates *candidates, const Setup *setup,
                           const Bitset *units, const char *header) {
    Compiles own = compiles_of(setup->suite, units);
    for (size_t i = 0; i < own.objects.count; i++) {
        const char *source = own.sources.items[i], *path = path_below(source, setup->checkout);
        bool user = header && file_mentions(source, header);
        if (user || (path && !repo_holds(candidates->repo, failing_end(candidates), path, source)))
            strlist_add(objects, own.objects.items[i]);
        header = user ? NULL : header;
    }
    compiles_free(&own);
}

EarlierSources earlier_sources_find(const Candidates *candidates, const Setup *setup,
                                    const Finding *finding, const Bitset *units) {
    EarlierSources earlier = {0};
    const char *source = finding->sources.count ? finding->sources.items[0] : NULL;
    if (!candidates_moves_suite(candidates) || candidates->outer ||
        !setup->suite->spec.kind->compiles || !source || finding->stage != STAGE_COMPILE)
        return earlier;
    add_renamed(&earlier.objects, candidates, setup, source);
    earlier.renamed = earlier.objects.count > 0;
    char *header = header_of(finding, source);
    if (!earlier.renamed)
        add_neighbours(&earlier.objects, candidates, setup, units, header);
    free(header);
    return earlier;
}
