/* Works out what a flaky failure's runs say of its culprit, and when that is enough to stop.
 *
 * A failing run proves that the fault is present. A passing run where the fault is present is a
 * "miss". The failure rate is unknown, so it is integrated out over a beta prior, and a candidate's
 * likelihood then depends only on how many passes would be misses if it were guilty. The caller's
 * weights steer the probes, but they have no effect on when the search stops. */
#include "strategies/history/state.h"

/* The prior of the rate, written as runs that were seen beforehand. A flat prior would cost more
 * probes, most of them spent on ruling out rates at which the failure would hardly have been
 * noticed. */
#define PRIOR_FAILS 2.5
#define PRIOR_PASSES 3.0
/* The odds that the user is wrong about an end: it fails at GOOD too, or is still there at BAD. */
#define WRONG_END_ODDS 0.15
#define UNSHARED_ODDS 1e-4

enum { MOST_PASSES_A_FAIL = 500, MOST_RUNS = 10000 };

uint32_t *posterior_misses(const HistorySearch *search, const Failure *failure) {
    /* Where the fault is known to be present, a pass is a miss whichever candidate is guilty. */
    Bitset *present = bitset_copy(failure->failed);
    (search->find_fix ? graph_add_ancestors : graph_add_descendants)(&search->graph, present);
    IndexList telling = {0};
    vec_each (run, &failure->runs) {
        if (run->outcome == OUTCOME_PASS && !bitset_has(present, run->candidate))
            vec_push(&telling, run->candidate);
    }
    uint32_t *misses = graph_count_descendants(&search->graph, &telling);
    bitset_each (at, failure->bounds.possible) {
        size_t true_passes = search->find_fix ? misses[at] : telling.count - misses[at];
        misses[at] = (uint32_t)(failure->passes - true_passes);
    }
    vec_free(&telling);
    free(present);
    return misses;
}

double posterior_rate(const Failure *failure, size_t misses) {
    double fails = (double)failure->fails + PRIOR_FAILS;
    return fails / (fails + (double)misses + PRIOR_PASSES);
}

/* The likelihood for each number of misses. It is scaled to 1 for the fewest, so that the best
 * candidate's cannot underflow. */
static double *likelihoods(const Failure *failure) {
    size_t fewest = failure->passes;
    bitset_each (at, failure->bounds.possible) {
        if (failure->bounds.misses[at] < fewest)
            fewest = failure->bounds.misses[at];
    }
    double *table = mem_alloc(failure->passes + 1, sizeof *table);
    table[fewest] = 1;
    for (size_t misses = fewest; misses < failure->passes; misses++)
        table[misses + 1] = table[misses] * (1 - posterior_rate(failure, misses));
    return table;
}

static double wrong_end_prior(const HistorySearch *search, const Failure *failure, bool hinted) {
    double total = (double)search->graph.count;
    for (size_t at = 0; hinted && failure->weights && at < search->graph.count; at++)
        total += failure->weights[at] - 1;
    return fmax(total * WRONG_END_ODDS, 1);
}

Posterior posterior_new(const HistorySearch *search, const Failure *failure, bool hinted) {
    const Bounds *bounds = &failure->bounds;
    double *table = likelihoods(failure), wrong_end = wrong_end_prior(search, failure, hinted);
    Posterior posterior = {mem_alloc(search->graph.count, sizeof(double)),
                           search->find_fix ? wrong_end * table[failure->passes] : 0,
                           bitset_next(bounds->possible, 0)};
    double total = posterior.never;
    bitset_each (at, bounds->possible) {
        double prior = hinted ? weight_of(failure, at) : 1;
        if (at < search->old_count && !search->find_fix)
            prior = wrong_end;
        else if (bounds->unshared && bitset_has(bounds->unshared, at))
            prior *= UNSHARED_ODDS;
        total += posterior.mass[at] = prior * table[bounds->misses[at]];
        if (posterior.mass[at] >= posterior.mass[posterior.likeliest])
            posterior.likeliest = at;
    }
    bitset_each (at, bounds->possible)
        posterior.mass[at] /= total;
    posterior.never /= total;
    free(table);
    return posterior;
}

/* The candidates that no probe can tell from the likeliest: one that can be tested, if there is
 * one, and the untestable ones that lead up to it. */
typedef struct {
    size_t top, count;
    size_t open_parent; /* of a member, and still possible; or HISTORY_NONE */
    double mass;
} CandidateGroup;

static size_t first_testable_from(const HistorySearch *search, const Bounds *bounds,
                                  size_t candidate) {
    if (bitset_has(bounds->open, candidate))
        return candidate;
    Bitset *later = graph_descendants(&search->graph, candidate);
    bitset_intersect(later, bounds->open);
    size_t first = bitset_next(later, 0);
    free(later);
    if (first < search->graph.count)
        return first;
    return search->find_fix ? new_end(search) : bounds->oldest_changed;
}

static bool has_root(const HistorySearch *search, const Bitset *members) {
    bitset_each (at, members) {
        if (at >= search->old_count && graph_is_root(&search->graph, at))
            return true;
    }
    return false;
}

static CandidateGroup group_around(const HistorySearch *search, const Bounds *bounds,
                                   const Posterior *posterior, Bitset *members) {
    CandidateGroup group = {first_testable_from(search, bounds, posterior->likeliest),
                            .open_parent = HISTORY_NONE};
    bitset_add(members, group.top);
    for (size_t at = group.top + 1; at-- > 0;) {
        if (!bitset_has(members, at))
            continue;
        Parents parents = graph_parents(&search->graph, at);
        vec_each (parent, &parents) {
            if (bitset_has(bounds->open, *parent))
                group.open_parent = *parent;
            else if (bitset_has(bounds->possible, *parent))
                bitset_add(members, *parent);
        }
    }
    bool reaches_outside = has_root(search, members) || !bitset_has(members, posterior->likeliest);
    for (size_t end = 0; reaches_outside && end < search->old_count; end++)
        if (bitset_has(bounds->possible, end) && !bitset_has(bounds->open, end))
            bitset_add(members, end);
    bitset_each (at, members)
        group.mass += posterior->mass[at];
    group.count = bitset_count(members);
    if (!bitset_has(bounds->open, group.top))
        group.mass += posterior->never;
    return group;
}

/* However likely a candidate is, it is not named until the change has been seen there. Returns the
 * candidate that must still be probed, or HISTORY_NONE. */
static size_t missing_proof(const HistorySearch *search, const Failure *failure,
                            const CandidateGroup *group) {
    bool seen = search->find_fix ? bitset_has(failure->passed, group->top)
                                 : bitset_has(failure->failed, group->top) && failure->fails > 1;
    if (!seen && bitset_has(failure->bounds.open, group->top))
        return group->top;
    return search->find_fix ? group->open_parent : HISTORY_NONE;
}

static void conclude(const HistorySearch *search, Failure *failure, const CandidateGroup *group) {
    Bounds *bounds = &failure->bounds;
    bool seen = bitset_has(search->find_fix ? failure->passed : failure->failed, group->top);
    if (seen)
        bounds->oldest_changed = group->top;
    if (!seen || group->count > 1)
        bounds->status = HISTORY_UNTESTABLE;
    else if (group->top < search->old_count)
        bounds->status = HISTORY_AT_OLD_END;
    else {
        bounds->status = HISTORY_FOUND;
        bounds->culprit = group->top;
    }
}

void posterior_judge(const HistorySearch *search, Failure *failure) {
    Bounds *bounds = &failure->bounds;
    Posterior posterior = posterior_new(search, failure, false);
    Bitset *members = bitset_new(search->graph.count);
    CandidateGroup group = group_around(search, bounds, &posterior, members);
    if (group.mass >= search->confidence || !bitset_count(bounds->open)) {
        bounds->unproven = missing_proof(search, failure, &group);
        if (bounds->unproven == HISTORY_NONE)
            conclude(search, failure, &group);
    }
    bounds->too_rare =
        failure->passes > MOST_PASSES_A_FAIL * failure->fails || failure->runs.count > MOST_RUNS;
    free(members);
    free(posterior.mass);
}

static int heavier_first(const void *left, const void *right) {
    double first = *(const double *)left, second = *(const double *)right;
    return (first < second) - (first > second);
}

/* The least mass of any candidate that is needed to beyond the confidence. */
static double least_credible_mass(const HistorySearch *search, const Bitset *possible,
                                  const double *mass) {
    double *sorted = mem_alloc(bitset_count(possible), sizeof *sorted), sum = 0, least = 0;
    size_t count = 0;
    bitset_each (at, possible)
        sorted[count++] = mass[at];
    qsort(sorted, count, sizeof *sorted, heavier_first);
    for (size_t at = 0; at < count && sum < search->confidence; at++)
        sum += least = sorted[at];
    free(sorted);
    return least;
}

static Bitset *credible_set(const HistorySearch *search, const Bounds *bounds,
                            const Posterior *posterior) {
    Bitset *members = bitset_new(search->graph.count);
    if (bounds->status != HISTORY_OPEN) {
        group_around(search, bounds, posterior, members);
        return members;
    }
    double least = least_credible_mass(search, bounds->possible, posterior->mass);
    bitset_each (at, bounds->possible) {
        if (posterior->mass[at] >= least)
            bitset_add(members, at);
    }
    return members;
}

void posterior_answer(const HistorySearch *search, const Failure *failure, HistoryAnswer *answer) {
    const Bounds *bounds = &failure->bounds;
    Posterior posterior = posterior_new(search, failure, false);
    Bitset *members = credible_set(search, bounds, &posterior);
    answer->confidence = 0;
    bitset_each (at, members) {
        vec_push(&answer->candidates, at);
        answer->confidence += posterior.mass[at];
    }
    answer->confidence = fmin(answer->confidence, 1);
    answer->likeliest = posterior.likeliest;
    answer->rate =
        (double)failure->fails / (double)(failure->fails + bounds->misses[posterior.likeliest]);
    free(members);
    free(posterior.mass);
}
