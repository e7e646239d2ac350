#include "bisect/regression/weights.h"

#include <math.h>

#include "base/path.h"
#include "base/str.h"
#include "bisect/regression/toolchain_fetch.h"

enum { MOST_COMPARED = 5000 };
/* A commit weighs 1 unless something speaks for or against it. */
static const double OFF_PATH = 1e-6, GUILTY_ELSEWHERE = 1e12, BUILT_COST = 0.02, FETCHED_COST = 0.5;
/* The odds that the culprit changes a file that the failing step reads. They are so high that a
 * commit which changes none is probed only as the parent of one that does, or once those are all
 * cleared. */
static const double READ_ODDS = 50;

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

/* The open candidates, if few enough are left to read them all. */
static Bitset *commits_to_weigh(const Hunt *hunt, const TrackedFailure *tracked) {
    const Candidates *candidates = hunt->candidates;
    HistoryAnswer answer = history_search_answer(hunt->search, tracked->number);
    Bitset *commits = answer.status == HISTORY_OPEN && answer.candidates.count <= MOST_COMPARED
                          ? bitset_new(candidates->count)
                          : NULL;
    vec_each (candidate, &answer.candidates)
        if (commits && *candidate >= candidates->old_count && *candidate != tracked->suspect &&
            !is_off_path(candidates, *candidate))
            bitset_add(commits, *candidate);
    history_answer_free(&answer);
    return commits;
}

static void rank_new_failures(Hunt *hunt) {
    const Candidates *candidates = hunt->candidates;
    VEC(TrackedFailure *) unranked = {0};
    Bitset *all = bitset_new(candidates->count);
    vec_each_pointer (tracked, &hunt->numbered) {
        Bitset *commits = tracked->weighed || tracked->suspect != NO_CANDIDATE
                              ? NULL
                              : commits_to_weigh(hunt, tracked);
        if (commits) {
            bitset_unite(all, commits);
            vec_push(&unranked, tracked);
        }
        free(commits);
    }
    FindingRefs findings = tracked_findings(unranked.items, unranked.count);
    Ranking *rankings = suspects_rank(candidates, all, &findings);
    for (size_t i = 0; i < unranked.count; i++)
        unranked.items[i]->ranking = rankings[i];
    free(rankings);
    free(all);
    vec_free(&findings);
    vec_free(&unranked);
}

/* Those of the commits that change what the failing step reads. A command does not say what it
 * reads. */
static Bitset *commits_that_matter(const Hunt *hunt, const TrackedFailure *tracked,
                                   const Bitset *commits) {
    const Candidates *candidates = hunt->candidates;
    Bitset *mattering = bitset_new(candidates->count);
    PathSet files = tracked->depends.count ? weights_files(hunt, tracked) : (PathSet){0};
    bitset_each (candidate, commits)
        if (files.members.entries &&
            changes_touch(candidates->repo, candidates->range, candidate, &files))
            bitset_add(mattering, candidate);
    path_set_free(&files);
    return mattering;
}

static void weigh(Hunt *hunt, TrackedFailure *tracked, const Bitset *commits) {
    Bitset *mattering = commits_that_matter(hunt, tracked, commits);
    double *weights = mem_alloc(hunt->candidates->count, sizeof *weights),
           factor = 1 + READ_ODDS * (double)bitset_count(commits) /
                            fmax(1, (double)bitset_count(mattering));
    vec_each (suspicion, &tracked->ranking)
        weights[suspicion->candidate] = suspicion->weight;
    bitset_each (candidate, commits) {
        double weight =
            fmax(1, weights[candidate]) * (bitset_has(mattering, candidate) ? factor : 1);
        if (weight > 1)
            history_search_set_weight(hunt->search, tracked->number, candidate, weight);
    }
    free(weights);
    free(mattering);
}

void weights_update(Hunt *hunt) {
    if (!hunt->candidates->range)
        return;
    rank_new_failures(hunt);
    vec_each_pointer (tracked, &hunt->numbered) {
        Bitset *commits =
            tracked->weighed == tracked->depends.count + 1 ? NULL : commits_to_weigh(hunt, tracked);
        if (commits) {
            tracked->weighed = tracked->depends.count + 1;
            weigh(hunt, tracked, commits);
        }
        free(commits);
    }
}

void weights_explain(const TrackedFailure *tracked, size_t culprit, StrList *sentences) {
    vec_each (suspicion, &tracked->ranking) {
        if (suspicion->candidate != culprit || !suspicion->reasons.count)
            continue;
        char *reasons = strlist_join(&suspicion->reasons, " ");
        strlist_take(sentences,
                     str_format("It was suspect number %zu. %s",
                                (size_t)(suspicion - tracked->ranking.items) + 1, reasons));
        free(reasons);
    }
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
