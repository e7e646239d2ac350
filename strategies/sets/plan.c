/* The search repeats three stages, in this order of priority:
 *
 * 1. If a failure is not explained by a found set, shrink it and prove the result minimal. That
 * gives a new found set, and a new exclude list.
 *
 * 2. Otherwise grow a passing set until it holds every unit that is not excluded. A failure on
 * the way leads back to stage 1.
 *
 * 3. If the failing sets are too many to list, exclude all their members, and then put units
 * back until each that is left breaks the rest. */
#include "strategies/sets/plan.h"

enum {
    MOST_OVERLAP_COST = 24,    /* a pair costs 1, and a set of four costs 9 */
    MOST_OPTIONAL_SHRINKS = 4, /* in case every failure has a new signature */
    MOST_UNREPEATABLE = 3,     /* after so many, the search gives up */
    NEEDED_BEFORE_RERUN = 3,
    PASSES_BEFORE_RERUN = 6,      /* passes in a row that cast doubt on an unconfirmed failure */
    PASSES_BEFORE_GIVING_UP = 12, /* the same, when passes may be luck */
};

static bool is_smaller(const ProbedSet *probed, const ProbedSet *than) {
    return probed_is_unexplained(probed) && (!than || probed->size < than->size);
}

/* Once there are too many sets, a failure that involves their units need not be shrunk. It is
 * probably one more set of the same kind. */
static bool is_optional(const Evidence *evidence, const ProbedSet *probed) {
    return evidence->too_many_sets &&
           (bitset_overlaps(probed->units, evidence->conflicting) ||
            failing_sets_too_large(evidence) || bitset_overlaps(probed->units, evidence->exclude));
}

ProbedSet *set_current_failure(const Evidence *evidence) {
    ProbedSet *chosen = NULL;
    vec_each (probed, &evidence->probed_sets)
        if (is_smaller(probed, chosen) &&
            !(probed->incidental && bitset_overlaps(probed->units, evidence->exclude)) &&
            (!is_optional(evidence, probed) ||
             (evidence->optional_shrinks < MOST_OPTIONAL_SHRINKS &&
              evidence_has_new_signature(evidence, probed))))
            chosen = probed;
    ProbedSet *failure = chosen;
    vec_each (probed, &evidence->probed_sets)
        if (chosen && is_smaller(probed, failure) && bitset_within(probed->units, chosen->units))
            failure = probed;
    return failure;
}

/* Whether one more set like the largest so far would cost more probes than a proof of the
 * smallest list is worth. */
static bool has_too_many_sets(const Evidence *evidence) {
    size_t next = 0;
    vec_each (probed, &evidence->probed_sets)
        if (probed->found && (probed->size - 1) * (probed->size - 1) > next)
            next = (probed->size - 1) * (probed->size - 1);
    return evidence->overlap_cost + next > MOST_OVERLAP_COST + bitset_count(evidence->exclude);
}

static bool is_over(const Evidence *evidence) {
    vec_each (probed, &evidence->probed_sets)
        if (probed->found && (!probed->size || evidence->context->problem.first_only))
            return true;
    return evidence->unrepeatable_count >= MOST_UNREPEATABLE;
}

static SetStep rerun(const Evidence *evidence, const ProbedSet *probed) {
    return set_step(bitset_copy(probed->units), evidence->flaky ? 0.5 : 0.9);
}

/* A run of passes, or many members that all seem needed, is what a flaky fault looks like. */
static bool looks_flaky(const Evidence *evidence, const ProbedSet *failure) {
    if (probed_runs(failure) > 1)
        return false;
    Bitset *needed = set_needed(evidence, failure);
    bool lucky = evidence->passes_in_a_row >= PASSES_BEFORE_RERUN ||
                 bitset_count(needed) >= NEEDED_BEFORE_RERUN;
    free(needed);
    return lucky;
}

static void conclude(Evidence *evidence, ProbedSet *failure) {
    Bitset *unproved = set_unproved(evidence, failure);
    bitset_unite(evidence->last_resort, unproved);
    free(unproved);
    failure->risk = set_minimal_risk(evidence, failure);
    evidence->optional_shrinks += is_optional(evidence, failure);
    evidence_accept(evidence, failure);
}

/* A step without units means that the failure became a found set, or was given up. */
static SetStep work_on(Evidence *evidence, ProbedSet *failure) {
    if (evidence->flaky && evidence->passes_in_a_row >= PASSES_BEFORE_GIVING_UP && failure->size) {
        if (failure->passes_since_failure + failure->unknowns <
            evidence->context->sure_passes * 3 / 2)
            return rerun(evidence, failure);
        evidence_give_up(evidence, failure);
        return (SetStep){0};
    }
    bool confirming = evidence->context->problem.confirm && !evidence->flaky;
    if (confirming && looks_flaky(evidence, failure))
        return rerun(evidence, failure);
    SetStep step = (evidence->context->problem.ddmin ? set_ddmin : set_shrink)(evidence, failure);
    if (!step.units)
        step = set_prove(evidence, failure);
    if (!step.units && confirming)
        step = set_confirm(evidence, failure);
    if (!step.units)
        conclude(evidence, failure);
    return step;
}

/* A machine that fails now and then whatever it runs would get every unit blamed in turn. */
static SetStep check_machine(const Evidence *evidence) {
    if (!evidence->flaky || evidence->found < 3 || evidence->context->problem.units_pass_alone)
        return (SetStep){0};
    Bitset *nothing = bitset_new(evidence->exclude->size);
    size_t runs = evidence_runs(evidence, nothing);
    if (runs < 3 * (evidence->found - 2) && runs < evidence->context->sure_passes)
        return set_step(nothing, 0.1);
    free(nothing);
    return (SetStep){0};
}

static SetStep complete_list(Evidence *evidence) {
    Bitset *passing = set_best_pass(evidence);
    SetStep step = passing ? (SetStep){0} : set_grow(evidence);
    if (!passing && !step.units)
        passing = set_best_pass(evidence);
    if (passing && evidence->too_many_sets)
        step = set_put_back(evidence, passing);
    if (passing && !step.units)
        step = set_retry_with_rest(evidence, passing);
    free(passing);
    return step;
}

SetStep set_plan(Evidence *evidence) {
    while (!is_over(evidence)) {
        ProbedSet *failure = set_current_failure(evidence);
        if (!failure) {
            SetStep step = check_machine(evidence);
            return step.units ? step : complete_list(evidence);
        }
        if (!evidence->too_many_sets && has_too_many_sets(evidence)) {
            evidence->too_many_sets = true;
            continue;
        }
        SetStep step = work_on(evidence, failure);
        if (step.units)
            return step;
    }
    return (SetStep){0};
}
