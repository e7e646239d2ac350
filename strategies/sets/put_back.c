/* The last stage of a search whose failing sets are too many to list, as under a size limit, or
 * whose suite is not monotone. It starts from a set that passes, and puts excluded units back
 * until each of those that are left breaks it. */
#include "strategies/sets/plan.h"

typedef struct {
    size_t unit, rank;
    size_t sets; /* the found sets that hold it */
    double loss;
    bool preferred;
} Candidate;

typedef VEC(Candidate) Candidates;

Bitset *set_best_pass(const Evidence *evidence) {
    Bitset *rest = set_remainder(evidence);
    const ProbedSet *best = NULL;
    bool any = failing_sets_too_large(evidence);
    vec_each (probed, &evidence->probed_sets)
        if (evidence->too_many_sets && evidence_believes_pass(evidence, probed) &&
            (!best || probed->size > best->size) && (any || bitset_within(rest, probed->units)))
            best = probed;
    if (best)
        bitset_assign(rest, best->units);
    if (evidence_verifies(evidence, rest))
        return rest;
    free(rest);
    return NULL;
}

static bool is_known_to_fail(const Evidence *evidence, const Bitset *units) {
    if (!evidence->non_monotone)
        return evidence_implies_failure(evidence, units);
    const ProbedSet *probed = evidence_find(evidence, units);
    return (probed && probed->failures) || evidence_holds_known(evidence, units);
}

static bool is_worth_trying(const Evidence *evidence, const Bitset *units) {
    const ProbedSet *probed = evidence_find(evidence, units);
    return !is_known_to_fail(evidence, units) &&
           (!probed || (!probed->contradicted && probed->unknowns <= probed->passes));
}

bool set_is_maximal(const Evidence *evidence, const Bitset *passing) {
    Bitset *outside = units_outside(passing), *units = bitset_copy(passing);
    bool maximal = true;
    bitset_each (unit, outside) {
        bitset_add(units, unit);
        maximal = maximal && is_known_to_fail(evidence, units);
        bitset_remove(units, unit);
    }
    free(units);
    free(outside);
    return maximal;
}

static int by_put_back_order(const void *left_item, const void *right_item) {
    const Candidate *left = left_item, *right = right_item;
    if (left->sets != right->sets)
        return left->sets < right->sets ? -1 : 1;
    if (left->loss != right->loss)
        return left->loss > right->loss ? -1 : 1;
    if (left->preferred != right->preferred)
        return left->preferred ? 1 : -1;
    return left->rank < right->rank ? -1 : 1;
}

static Candidate describe(const Evidence *evidence, size_t unit) {
    const SetProblem *problem = &evidence->context->problem;
    Candidate candidate = {.unit = unit, .rank = evidence->context->rank[unit]};
    /* Under a limit on the sum of many units, the cheapest first lets most of them in. */
    if (failing_sets_too_large(evidence))
        return candidate;
    candidate.loss = problem->loss[unit];
    candidate.preferred = bitset_has(problem->preferred, unit);
    vec_each (probed, &evidence->probed_sets)
        candidate.sets += probed->found && bitset_has(probed->units, unit);
    return candidate;
}

static Candidates list_candidates(const Evidence *evidence, const Bitset *passing) {
    Candidates candidates = {0};
    Bitset *outside = units_outside(passing), *units = bitset_copy(passing);
    bitset_each (unit, outside) {
        bitset_add(units, unit);
        if (is_worth_trying(evidence, units))
            vec_push(&candidates, describe(evidence, unit));
        bitset_remove(units, unit);
    }
    free(units);
    free(outside);
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof(Candidate), by_put_back_order);
    return candidates;
}

/* How many units to put back at once. It doubles with each pass in a row, and is 1 after a
 * failure. */
static size_t block_size(const Evidence *evidence, size_t most) {
    size_t length = 1;
    for (size_t i = evidence->probed_sets.count; i-- > 0 && length < most;) {
        const ProbedSet *probed = &evidence->probed_sets.items[i];
        if (!probed->passes || probed->failures)
            break;
        length *= evidence_believes_pass(evidence, probed) ? 2 : 1;
    }
    return length < most ? length : most;
}

SetStep set_put_back(const Evidence *evidence, const Bitset *passing) {
    Candidates candidates = list_candidates(evidence, passing);
    if (!candidates.count)
        return (SetStep){0};
    Bitset *units = bitset_copy(passing);
    size_t length = block_size(evidence, candidates.count);
    for (size_t i = 0; i < length; i++) {
        bitset_add(units, candidates.items[i].unit);
        if (!is_worth_trying(evidence, units))
            bitset_remove(units, candidates.items[i].unit);
    }
    vec_free(&candidates);
    return set_step(units, evidence_find(evidence, units) ? 0.15 : 0.5);
}

static bool shows_within(const Evidence *evidence, const char *signature, const Bitset *units) {
    vec_each (probed, &evidence->probed_sets)
        if (probed->failures && probed->signature == signature &&
            bitset_within(units, probed->units))
            return true;
    return false;
}

/* A unit that needs another fails alone, with a message that the whole suite never showed. */
SetStep set_retry_with_rest(const Evidence *evidence, const Bitset *passing) {
    const SetProblem *problem = &evidence->context->problem;
    if (problem->units_pass_alone || problem->confirm || problem->flaky || problem->ddmin)
        return (SetStep){0};
    vec_each (probed, &evidence->probed_sets) {
        if (!probed->found || probed->size != 1 || !probed->signature)
            continue;
        Bitset *units = bitset_copy(passing);
        bitset_unite(units, probed->units);
        if (!shows_within(evidence, probed->signature, units) && !evidence_find(evidence, units) &&
            !evidence_holds_known(evidence, units))
            return set_step(units, 0.9);
        free(units);
    }
    return (SetStep){0};
}
