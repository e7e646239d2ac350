#include "bisect/regression/weights.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/regression/toolchain_fetch.h"

enum { MOST_COMPARED = 5000 };
/* Any other commit weighs 1. A command may build a compiler and then fail in a test's source,
 * so what its log names says less than a build's own dependencies do. */
static const double OFF_PATH = 1e-6, NAMED_BY_COMMAND = 10, DEPENDED_ON = 100, NAMED = 400,
                    GUILTY_ELSEWHERE = 1e9, BUILT_COST = 0.02, FETCHED_COST = 0.5;

static bool is_off_path(const Candidates *candidates, size_t candidate) {
    return candidates->off_path && bitset_has(candidates->off_path, candidate);
}

void weights_start(Hunt *hunt, const TrackedFailure *tracked) {
    if (hunt->candidates->off_path)
        bitset_each (candidate, hunt->candidates->off_path)
            history_search_set_weight(hunt->search, tracked->number, candidate, OFF_PATH);
    if (tracked->suspect != NO_CANDIDATE)
        history_search_set_weight(hunt->search, tracked->number, tracked->suspect,
                                  GUILTY_ELSEWHERE);
}

void weights_add_files(TrackedFailure *tracked, const Observation *observation) {
    if (!observation)
        return;
    strlist_add_all(&tracked->depends, &observation->depends);
    strlist_sort(&tracked->depends);
}

static void add_from_root(PathSet *set, const Candidates *candidates, const char *path) {
    const char *inner = candidates->outer ? path_below(path, candidates->inner_path) : path;
    if (inner && *inner)
        path_set_add(set, inner);
}

/* A log gives a file from wherever its tool ran, so this takes the longest tail that is tracked. */
static void add_named(PathSet *set, const Candidates *candidates, const char *place) {
    char *path = str_slice(place, strcspn(place, ":"));
    path_normalise(path);
    for (const char *tail = path; tail; tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : NULL)
        if (*tail &&
            repo_tracks(candidates->repo,
                        &candidates->range->ids[candidates_failing_end(candidates)], tail)) {
            path_set_add(set, tail);
            break;
        }
    free(path);
}

static PathSet named_files(const Candidates *candidates, const TrackedFailure *tracked) {
    PathSet set = {0};
    const Finding *finding = tracked->failure.finding;
    vec_each_pointer (source, &finding->sources)
        add_named(&set, candidates, source);
    add_named(&set, candidates, str_or(finding->location, ""));
    return set;
}

/* The CMakeLists.txt files above a source give it its flags. */
static void add_build_lists(PathSet *set, const Candidates *candidates, const char *file) {
    char *folder = path_folder(file), *list = path_join(folder, "CMakeLists.txt");
    path_normalise(list);
    add_from_root(set, candidates, list);
    if (!str_equal(folder, "."))
        add_build_lists(set, candidates, folder);
    free(list);
    free(folder);
}

PathSet weights_files(const Hunt *hunt, const TrackedFailure *tracked) {
    if (!candidates_moves_suite(hunt->candidates))
        return (PathSet){0};
    PathSet set = named_files(hunt->candidates, tracked);
    vec_each (file, &tracked->depends) {
        add_from_root(&set, hunt->candidates, *file);
        add_build_lists(&set, hunt->candidates, *file);
    }
    return set;
}

void weights_update(Hunt *hunt, TrackedFailure *tracked, const HistoryAnswer *answer) {
    const Candidates *candidates = hunt->candidates;
    if (!candidates_moves_suite(candidates) || answer->status != HISTORY_OPEN ||
        answer->candidates.count > MOST_COMPARED || tracked->weighed == tracked->depends.count + 1)
        return;
    tracked->weighed = tracked->depends.count + 1;
    PathSet files = weights_files(hunt, tracked), named = named_files(candidates, tracked);
    vec_each (candidate, &answer->candidates) {
        if (!files.members.entries || *candidate == tracked->suspect ||
            is_off_path(candidates, *candidate) ||
            !changes_touch(candidates->repo, candidates->range, *candidate, &files))
            continue;
        double weight = NAMED_BY_COMMAND;
        if (!hunt->workspaces.spec->command)
            weight = changes_touch(candidates->repo, candidates->range, *candidate, &named)
                         ? NAMED
                         : DEPENDED_ON;
        history_search_set_weight(hunt->search, tracked->number, *candidate, weight);
    }
    path_set_free(&files);
    path_set_free(&named);
}

void weights_price_toolchains(Hunt *hunt) {
    const Candidates *candidates = hunt->candidates;
    if (!hunt->settings->toolchain_build && !hunt->settings->toolchain_fetch)
        return;
    vec_each (record, &hunt->records) /* the cap may have taken these since */
        if (record->candidate != NO_CANDIDATE)
            history_search_set_cost(hunt->search, record->candidate, 1);
    StrList cached = toolchain_cache_commits(&hunt->workspaces.cache);
    for (size_t at = 0; !candidates->range && at < candidates->count; at++)
        if (strlist_has(&cached, toolchain_fetch_id(candidates->prefixes.items[at]).hex))
            history_search_set_cost(hunt->search, at, FETCHED_COST);
    for (size_t i = 0; candidates->range && i < cached.count; i++) {
        size_t candidate = candidates_find(candidates, cached.items[i]);
        if (candidate != NO_CANDIDATE)
            history_search_set_cost(hunt->search, candidate, BUILT_COST);
    }
    strlist_free(&cached);
}
