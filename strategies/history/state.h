/* The state that the parts of the history search share.
 *
 * A candidate is "changed" if it behaves as the new end does, and "unchanged" if it behaves as the
 * old ends do. So a changed candidate fails, except under `find_fix`, where it passes. */
#pragma once

#include <math.h>

#include "strategies/history/graph.h"

typedef struct {
    size_t candidate;
    Outcome outcome;
} Observation;

/* What a failure's verdicts imply. It is worked out again after each new verdict. */
typedef struct {
    HistoryStatus status;
    Bitset *possible; /* the candidates that may be guilty */
    Bitset *open;     /* the possible ones that are worth a probe */
    /* The possible ones that are guilty only if the same change was made on two branches; or NULL.
     */
    Bitset *unshared;
    size_t oldest_changed, culprit;
    bool came_and_went;
    /* Under `flaky` only. */
    uint32_t *misses; /* for each candidate, the passes that were luck if it is guilty */
    size_t unproven;  /* what must still be probed to prove a confident answer, or HISTORY_NONE */
    bool too_rare;    /* it shows too rarely to go on */
} Bounds;

typedef struct {
    VEC(Observation) runs;
    size_t fails, passes;
    Bitset *failed, *passed, *untestable;
    float *weights; /* NULL while all are 1 */
    bool stale;     /* `bounds` needs an update */
    Bounds bounds;
} Failure;

typedef struct {
    HistoryProbe probe;
    size_t slot; /* no two pending probes share one */
} PendingProbe;

struct HistorySearch {
    Graph graph;
    size_t old_count, slots;
    bool find_fix, flaky, doubts_old_ends;
    double confidence;
    Bitset *skipped;
    float *costs; /* NULL while all are 1 */
    VEC(Failure) failures;
    VEC(PendingProbe *) pending;
    IndexList planned; /* the probes of this round that have not been proposed yet */
};

static inline double weight_of(const Failure *failure, size_t candidate) {
    return failure->weights ? failure->weights[candidate] : 1;
}

static inline double cost_of(const HistorySearch *search, size_t candidate) {
    return search->costs ? search->costs[candidate] : 1;
}

static inline size_t new_end(const HistorySearch *search) {
    return search->graph.count - 1;
}

static inline bool has_verdict(const Failure *failure, size_t candidate) {
    return bitset_has(failure->failed, candidate) || bitset_has(failure->passed, candidate);
}

static inline double entropy(double chance) {
    if (chance <= 0 || chance >= 1)
        return 0;
    return -chance * log2(chance) - (1 - chance) * log2(1 - chance);
}

/* Maps shares from 0 to 1 so that `target` becomes a half. Entropy peaks there, so the most
 * informative split is then the one nearest to `target`. */
static inline double rescale_share(double share, double target) {
    double below = share * (1 - target);
    return below / (below + (1 - share) * target);
}

/* bounds.c: which candidates may still be guilty. */
void bounds_update(const HistorySearch *search, Failure *failure);
void bounds_free(Bounds *bounds);

/* stretch.c: what the untestable candidates say of their neighbours. */
typedef struct {
    float chance;    /* that it can be tested; 0 if no probe is worth its cost */
    bool before;     /* it has untestable descendants, but no untestable ancestors */
    bool inside;     /* it has both */
    uint32_t after;  /* when inside, the nearest untestable ancestor */
    float certainty; /* when inside, from 0 to 1: how sure it is that the stretch is one */
} Testability;

/* An array by candidate, filled in for the possible ones. NULL if none of those is untestable. */
Testability *stretch_testability(const HistorySearch *search, const Failure *failure);

/* round.c: adds to `planned` for the open failures that are not `busy`. */
void round_plan(HistorySearch *search, const Bitset *busy, size_t free_slots);

/* posterior.c: how likely each candidate is to be guilty of a flaky failure. */
typedef struct {
    double *mass; /* the probability of guilt, by candidate */
    double never; /* under find_fix, the probability that nothing fixed it */
    size_t likeliest;
} Posterior;

uint32_t *posterior_misses(const HistorySearch *search, const Failure *failure) NEVER_NULL;
Posterior posterior_new(const HistorySearch *search, const Failure *failure, bool hinted);
/* The expected failure rate, if `misses` of the passes were luck. */
double posterior_rate(const Failure *failure, size_t misses);
/* Sets the status, the culprit, `unproven` and `too_rare` in the failure's bounds. */
void posterior_judge(const HistorySearch *search, Failure *failure);
void posterior_answer(const HistorySearch *search, const Failure *failure, HistoryAnswer *answer);

/* flaky_probe_choice.c: under `flaky`, the candidate to probe in this slot, or HISTORY_NONE. */
size_t flaky_probe_choose(const HistorySearch *search, size_t slot);
