/* Estimates which candidates can be tested. Untestable candidates come in stretches, so one that
 * lies between two of them, with no verdict on the way to either, is presumed to be untestable too.
 * It is probed only as a spot check. */
#include "strategies/history/state.h"

enum {
    SHORT_STRETCH = 16,      /* up to this length, every candidate of a stretch is tried */
    LARGEST_GAP_DIVISOR = 5, /* in a longer one, no gap over a fifth of it stays unprobed */
    FEWEST_UNTESTABLE = 10,  /* and at least this many must be seen to be untestable */
};

/* What lies in one direction from a candidate, as far as the first verdict. */
typedef struct {
    uint32_t seen;    /* the most untestable candidates on any one path */
    uint32_t nearest; /* the closest of them */
    uint32_t near;    /* steps to it; if there is none, to the verdict */
    uint32_t far;     /* steps to the farthest */
    bool contiguous;  /* two of them are adjacent, so they are not just scattered */
} Neighbourhood;

static uint32_t larger(uint32_t left, uint32_t right) {
    return left > right ? left : right;
}

/* Extends what is seen from `at` by one step, to give what is seen from its neighbour. */
static Neighbourhood step_over(const HistorySearch *search, const Failure *failure, size_t at,
                               Neighbourhood beyond) {
    if (bitset_has(failure->untestable, at))
        return (Neighbourhood){beyond.seen + 1, (uint32_t)at, 0, beyond.seen ? beyond.far + 1 : 0,
                               beyond.contiguous || (beyond.seen && !beyond.near)};
    if (has_verdict(failure, at))
        return (Neighbourhood){0};
    if (!bitset_has(search->skipped, at)) {
        beyond.near++;
        beyond.far++;
    }
    return beyond;
}

static void join(Neighbourhood *into, Neighbourhood other) {
    if (!into->seen != !other.seen) {
        if (other.seen)
            *into = other;
        return;
    }
    if (into->seen ? other.near < into->near : other.near > into->near) {
        into->near = other.near;
        into->nearest = other.nearest;
    }
    into->seen = larger(into->seen, other.seen);
    into->far = larger(into->far, other.far);
    into->contiguous |= other.contiguous;
}

static bool worth_a_spot_check(Neighbourhood older, Neighbourhood newer) {
    size_t gap = (size_t)older.near + newer.near + 1, length = (size_t)older.far + newer.far + 3;
    if (length <= SHORT_STRETCH || gap * LARGEST_GAP_DIVISOR > length)
        return true;
    return older.seen + newer.seen < FEWEST_UNTESTABLE ||
           (!older.contiguous && !newer.contiguous && !older.near);
}

static Testability testability_between(Neighbourhood older, Neighbourhood newer) {
    float along = (float)(older.near + 1) / (float)(older.near + newer.near + 2);
    if (!older.seen || !newer.seen)
        return (Testability){.chance = older.seen   ? along
                                       : newer.seen ? 1 - along
                                                    : 1,
                             .before = newer.seen > 0};
    float doubt = fmaxf(powf(0.35F, (float)(older.seen + newer.seen - 1)), 0.03F);
    return (Testability){.chance =
                             worth_a_spot_check(older, newer) ? doubt * 4 * along * (1 - along) : 0,
                         .inside = true,
                         .after = older.nearest,
                         .certainty = 1 - doubt};
}

Testability *stretch_testability(const HistorySearch *search, const Failure *failure) {
    const Graph *graph = &search->graph;
    const Bitset *possible = failure->bounds.possible;
    if (!bitset_overlaps(possible, failure->untestable))
        return NULL;
    Neighbourhood *older = mem_alloc(graph->count, sizeof *older);
    Neighbourhood *newer = mem_alloc(graph->count, sizeof *newer);
    Testability *testability = mem_alloc(graph->count, sizeof *testability);
    bitset_each (at, possible) {
        Parents parents = graph_parents(graph, at);
        vec_each (parent, &parents) {
            if (bitset_has(possible, *parent))
                join(&older[at], step_over(search, failure, *parent, older[*parent]));
        }
    }
    for (size_t at = graph->count; at-- > 0;) {
        if (!bitset_has(possible, at))
            continue;
        Neighbourhood beyond = step_over(search, failure, at, newer[at]);
        Parents parents = graph_parents(graph, at);
        vec_each (parent, &parents)
            join(&newer[*parent], beyond);
        testability[at] = has_verdict(failure, at) ? (Testability){.chance = 1}
                                                   : testability_between(older[at], newer[at]);
    }
    free(older);
    free(newer);
    return testability;
}
