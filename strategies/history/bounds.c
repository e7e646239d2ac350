/* Works out, from a failure's verdicts, which candidates may still be guilty.
 *
 * An unchanged candidate clears its ancestors. The culprit is then the oldest changed candidate
 * that is not cleared, or one of its ancestors. Under `flaky` a pass proves nothing, so only
 * failures count here, and posterior.c weighs the passes. */
#include "strategies/history/state.h"

typedef struct {
    Bitset *changed, *cleared;
} Proofs;

static size_t last_member(const Bitset *set) {
    size_t last = HISTORY_NONE;
    bitset_each (at, set)
        last = at;
    return last;
}

static Bitset *trusted_passes(const HistorySearch *search, const Failure *failure) {
    Bitset *passes = bitset_copy(failure->passed);
    bitset_subtract(passes, search->flaky ? failure->passed : failure->failed);
    return passes;
}

/* A candidate that is unchanged again after a changed one says nothing of where that change came
 * from, so it is dropped from `unchanged`. Returns whether there was one. */
static bool drop_later(const Graph *graph, Bitset *unchanged, size_t changed) {
    if (bitset_next(unchanged, changed) == graph->count)
        return false;
    Bitset *later = graph_descendants(graph, changed);
    bool any = bitset_overlaps(unchanged, later);
    bitset_subtract(unchanged, later);
    free(later);
    return any;
}

/* A side branch that undid the change can clear a candidate that is itself changed. Its child would
 * then be blamed, although nothing changed there. Returns such a parent, or HISTORY_NONE. */
static size_t wrongly_cleared(const Graph *graph, const Proofs *proofs) {
    bitset_each (at, proofs->changed) {
        if (bitset_has(proofs->cleared, at))
            continue;
        Parents parents = graph_parents(graph, at);
        vec_each (parent, &parents) {
            if (bitset_has(proofs->changed, *parent))
                return *parent;
        }
        break;
    }
    return HISTORY_NONE;
}

static Proofs gather_proofs(const HistorySearch *search, Failure *failure) {
    const Graph *graph = &search->graph;
    Bitset *passes = trusted_passes(search, failure), *fails = bitset_copy(failure->failed);
    Bitset *unchanged = search->find_fix ? fails : passes;
    Proofs proofs = {search->find_fix ? passes : fails, bitset_new(graph->count)};
    bool *came_and_went = &failure->bounds.came_and_went;
    size_t traced = search->find_fix ? HISTORY_NONE : last_member(fails);
    do {
        if (traced != HISTORY_NONE)
            *came_and_went |= drop_later(graph, unchanged, traced);
        bitset_assign(proofs.cleared, unchanged);
        graph_add_ancestors(graph, proofs.cleared);
        traced = wrongly_cleared(graph, &proofs);
    } while (traced != HISTORY_NONE);
    *came_and_went |= bitset_overlaps(proofs.changed, proofs.cleared);
    bitset_subtract(proofs.changed, proofs.cleared);
    free(unchanged);
    return proofs;
}

/* True if the ends leave nothing to search for. */
static bool settled_by_ends(const HistorySearch *search, Failure *failure, const Proofs *proofs) {
    Bounds *bounds = &failure->bounds;
    size_t oldest = bitset_next(search->find_fix ? proofs->changed : failure->failed, 0);
    if (oldest < search->old_count) {
        bounds->status = HISTORY_AT_OLD_END;
        bounds->oldest_changed = oldest;
    } else if (!failure->fails ||
               (search->find_fix && bitset_has(failure->failed, new_end(search))))
        bounds->status = HISTORY_NO_CHANGE;
    return bounds->status != HISTORY_OPEN;
}

/* A branch that left the history before the old ends may have taken the failure from there. */
static void suspect_old_ends(const HistorySearch *search, Bitset *possible, const Bitset *cleared) {
    bitset_each (at, possible) {
        if (at < search->old_count || !graph_is_root(&search->graph, at))
            continue;
        for (size_t end = 0; end < search->old_count; end++)
            if (!bitset_has(cleared, end))
                bitset_add(possible, end);
        return;
    }
}

/* Where two changed candidates lie on different branches, the culprit is most likely an ancestor of
 * both. Returns the possible candidates that are not. */
static Bitset *find_unshared(const HistorySearch *search, const Bounds *bounds,
                             const Bitset *changed) {
    Bitset *explained = graph_descendants(&search->graph, bounds->oldest_changed);
    Bitset *unshared = NULL;
    bitset_each (other, changed) {
        if (bitset_has(explained, other))
            continue;
        Bitset *apart = bitset_copy(bounds->possible);
        Bitset *ancestors = graph_ancestors(&search->graph, other);
        for (size_t end = 0; end < search->old_count; end++)
            bitset_add(ancestors, end);
        bitset_subtract(apart, ancestors);
        if (unshared)
            bitset_unite(apart, unshared);
        bitset_add(explained, other);
        graph_add_descendants(&search->graph, explained);
        free(ancestors);
        free(unshared);
        unshared = apart;
    }
    free(explained);
    return unshared;
}

static void find_possible(const HistorySearch *search, Bounds *bounds, const Proofs *proofs) {
    size_t oldest = bitset_next(proofs->changed, 0);
    bool seen = oldest < search->graph.count;
    bitset_add(bounds->possible, seen ? oldest : new_end(search));
    graph_add_ancestors(&search->graph, bounds->possible);
    bitset_subtract(bounds->possible, proofs->cleared);
    suspect_old_ends(search, bounds->possible, proofs->cleared);
    if (seen) {
        bounds->oldest_changed = oldest;
        bounds->unshared = find_unshared(search, bounds, proofs->changed);
    }
}

static void find_open(const HistorySearch *search, Failure *failure) {
    Bitset *open = failure->bounds.open;
    bitset_assign(open, failure->bounds.possible);
    if (search->find_fix)
        bitset_add(open, new_end(search));
    bitset_subtract(open, search->skipped);
    bitset_subtract(open, failure->untestable);
    if (!search->flaky) {
        bitset_subtract(open, failure->failed);
        bitset_subtract(open, failure->passed);
    }
    Testability *testability = stretch_testability(search, failure);
    if (!testability)
        return;
    bitset_each (at, failure->bounds.possible) {
        if (testability[at].chance == 0)
            bitset_remove(open, at);
    }
    free(testability);
}

static void decide_status(Bounds *bounds) {
    if (bitset_next(bounds->open, 0) < bounds->open->size)
        return;
    bool alone = bounds->oldest_changed != HISTORY_NONE && bitset_count(bounds->possible) == 1;
    bounds->status = alone ? HISTORY_FOUND : HISTORY_UNTESTABLE;
    if (alone)
        bounds->culprit = bounds->oldest_changed;
}

void bounds_update(const HistorySearch *search, Failure *failure) {
    if (!failure->stale)
        return;
    Bounds *bounds = &failure->bounds;
    bounds_free(bounds);
    *bounds = (Bounds){.possible = bitset_new(search->graph.count),
                       .open = bitset_new(search->graph.count),
                       .oldest_changed = HISTORY_NONE,
                       .culprit = HISTORY_NONE,
                       .unproven = HISTORY_NONE};
    Proofs proofs = gather_proofs(search, failure);
    if (!settled_by_ends(search, failure, &proofs)) {
        find_possible(search, bounds, &proofs);
        find_open(search, failure);
        if (search->flaky) {
            bounds->misses = posterior_misses(search, failure);
            posterior_judge(search, failure);
        } else
            decide_status(bounds);
    }
    free(proofs.changed);
    free(proofs.cleared);
    failure->stale = false;
}

void bounds_free(Bounds *bounds) {
    free(bounds->possible);
    free(bounds->open);
    free(bounds->unshared);
    free(bounds->misses);
}
