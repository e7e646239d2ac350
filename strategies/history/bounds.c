/* From a failure's verdicts to the candidates that may still be guilty.
 *
 * A candidate is "changed" if it behaves as the new end does, and "unchanged" if as the old ends
 * do. An unchanged one clears its ancestors; the oldest changed one that is not cleared bounds the
 * rest. Under `flaky` only failures count as either, and posterior.c weighs the passes. */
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

/* What was unchanged again after a changed candidate says nothing of where that change came from.
 */
static bool drop_later(const Graph *graph, Bitset *unchanged, size_t changed) {
    if (bitset_next(unchanged, changed) == graph->count)
        return false;
    Bitset *later = graph_descendants(graph, changed);
    bool any = bitset_overlaps(unchanged, later);
    bitset_subtract(unchanged, later);
    free(later);
    return any;
}

/* The oldest changed candidate that is not cleared is no transition if its parent is changed too,
 * as when a side branch undid the change. Gives that parent, or HISTORY_NONE. */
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
    bool *came_and_went = &failure->standing.came_and_went;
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
    Standing *standing = &failure->standing;
    size_t oldest = bitset_next(search->find_fix ? proofs->changed : failure->failed, 0);
    if (oldest < search->old_count) {
        standing->status = HISTORY_AT_OLD_END;
        standing->witness = oldest;
    } else if (!failure->fails ||
               (search->find_fix && bitset_has(failure->failed, new_end(search))))
        standing->status = HISTORY_NO_CHANGE;
    return standing->status != HISTORY_OPEN;
}

/* A branch that left the history before the old ends may have taken the failure from there. */
static void suspect_old_ends(const HistorySearch *search, Bitset *live, const Bitset *cleared) {
    bitset_each (at, live) {
        if (at < search->old_count || !graph_is_root(&search->graph, at))
            continue;
        for (size_t end = 0; end < search->old_count; end++)
            if (!bitset_has(cleared, end))
                bitset_add(live, end);
        return;
    }
}

static Bitset *find_unshared(const HistorySearch *search, const Standing *standing,
                             const Bitset *changed) {
    Bitset *explained = graph_descendants(&search->graph, standing->witness);
    Bitset *unshared = NULL;
    bitset_each (other, changed) {
        if (bitset_has(explained, other))
            continue;
        Bitset *apart = bitset_copy(standing->live);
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

static void find_live(const HistorySearch *search, Standing *standing, const Proofs *proofs) {
    size_t oldest = bitset_next(proofs->changed, 0);
    bool seen = oldest < search->graph.count;
    bitset_add(standing->live, seen ? oldest : new_end(search));
    graph_add_ancestors(&search->graph, standing->live);
    bitset_subtract(standing->live, proofs->cleared);
    suspect_old_ends(search, standing->live, proofs->cleared);
    if (seen) {
        standing->witness = oldest;
        standing->unshared = find_unshared(search, standing, proofs->changed);
    }
}

static void find_open(const HistorySearch *search, Failure *failure) {
    Bitset *open = failure->standing.open;
    bitset_assign(open, failure->standing.live);
    if (search->find_fix)
        bitset_add(open, new_end(search));
    bitset_subtract(open, search->skipped);
    bitset_subtract(open, failure->untestable);
    if (!search->flaky) {
        bitset_subtract(open, failure->failed);
        bitset_subtract(open, failure->passed);
    }
    Ground *ground = stretch_survey(search, failure);
    if (!ground)
        return;
    bitset_each (at, failure->standing.live) {
        if (ground[at].chance == 0)
            bitset_remove(open, at);
    }
    free(ground);
}

static void judge(Standing *standing) {
    if (bitset_next(standing->open, 0) < standing->open->size)
        return;
    bool alone = standing->witness != HISTORY_NONE && bitset_count(standing->live) == 1;
    standing->status = alone ? HISTORY_FOUND : HISTORY_UNTESTABLE;
    if (alone)
        standing->culprit = standing->witness;
}

void standing_update(const HistorySearch *search, Failure *failure) {
    if (!failure->stale)
        return;
    Standing *standing = &failure->standing;
    standing_free(standing);
    *standing = (Standing){.live = bitset_new(search->graph.count),
                           .open = bitset_new(search->graph.count),
                           .witness = HISTORY_NONE,
                           .culprit = HISTORY_NONE,
                           .unproven = HISTORY_NONE};
    Proofs proofs = gather_proofs(search, failure);
    if (!settled_by_ends(search, failure, &proofs)) {
        find_live(search, standing, &proofs);
        find_open(search, failure);
        if (search->flaky) {
            standing->misses = posterior_misses(search, failure);
            posterior_judge(search, failure);
        } else
            judge(standing);
    }
    free(proofs.changed);
    free(proofs.cleared);
    failure->stale = false;
}

void standing_free(Standing *standing) {
    free(standing->live);
    free(standing->open);
    free(standing->unshared);
    free(standing->misses);
}
