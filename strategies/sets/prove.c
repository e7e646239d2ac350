/* Shows that a failing set passes without any one of its members. Shrinking has usually shown
 * that already. Work is left after lucky passes, after probes without a verdict, and in suites
 * that are not monotone. */
#include "strategies/sets/flake_model.h"
#include "strategies/sets/plan.h"

enum {
    MOST_UNDECIDED = 4, /* members without a verdict for which other ways are tried */
    MOST_RECHECKED = 4, /* members of a set whose subsets are rerun as well */
    CHANCE_PAIRS = 4,   /* prior odds that a set looks larger than it is */
};

/* The chance that the set's fault does not need this member, when passes may be luck. */
static double risk_without(const Evidence *evidence, const ProbedSet *probed, size_t unit) {
    FlakeCounts counts = flake_counts(evidence, probed->units);
    if (probed->size == 1)
        return flake_chance_of_passing(counts, evidence->passes - counts.passes);
    /* The passes of supersets led the search to this set, so they are no independent test of it. */
    Bitset *rest = units_without(probed->units, unit);
    const ProbedSet *without = evidence_find(evidence, rest);
    free(rest);
    return CHANCE_PAIRS * flake_chance_of_passing(counts, without ? without->passes : 0);
}

/* Half of the allowed risk is shared out among the sets, however many there turn out to be. */
static double risk_allowed(const Evidence *evidence, const ProbedSet *probed) {
    size_t shares = (evidence->found + 1) * (evidence->found + 2) * probed->size;
    return evidence->context->risk / 2 / (double)shares;
}

static bool passes_without(const Evidence *evidence, const ProbedSet *probed, size_t unit) {
    if (probed->size == 1 && evidence->context->problem.units_pass_alone)
        return true;
    if (evidence->flaky)
        return risk_without(evidence, probed, unit) <= risk_allowed(evidence, probed);
    if (probed->size == 1)
        return evidence->passes > 0;
    Bitset *rest = units_without(probed->units, unit);
    bool passes =
        (evidence->non_monotone ? evidence_verifies : evidence_implies_pass)(evidence, rest);
    free(rest);
    return passes;
}

Bitset *set_unproved(const Evidence *evidence, const ProbedSet *probed) {
    Bitset *unproved = bitset_new(probed->units->size);
    bitset_each (unit, probed->units)
        if (!passes_without(evidence, probed, unit))
            bitset_add(unproved, unit);
    return unproved;
}

double set_minimal_risk(const Evidence *evidence, const ProbedSet *probed) {
    double risk = 0;
    if (evidence->flaky && !(probed->size == 1 && evidence->context->problem.units_pass_alone))
        bitset_each (unit, probed->units)
            risk += risk_without(evidence, probed, unit);
    return risk;
}

bool set_is_minimal(const Evidence *evidence, const ProbedSet *probed) {
    if (evidence->flaky) {
        double risk = evidence->context->risk / 2;
        return probed->risk <= risk || set_minimal_risk(evidence, probed) <= risk;
    }
    Bitset *unproved = set_unproved(evidence, probed);
    bool minimal = !bitset_count(unproved);
    free(unproved);
    return minimal;
}

static SetStep leave_one_out(const Evidence *evidence, const ProbedSet *failure,
                             const Bitset *unproved) {
    /* A probe without a verdict is tried again, since its trouble may be temporary. That does
     * not hold under `first_only`, where it stands for a different failure. */
    size_t tries = evidence->context->problem.first_only ? 1 : 2;
    bitset_each (unit, unproved) {
        Bitset *rest = units_without(failure->units, unit);
        const ProbedSet *probed = evidence_find(evidence, rest);
        if (!probed || (probed->unknowns < tries + probed->passes &&
                        (evidence->flaky || probed->unknowns == probed_runs(probed))))
            return set_step(rest, 0.2);
        free(rest);
    }
    return (SetStep){0};
}

/* Takes ownership of `units`. */
static SetStep if_untried(const Evidence *evidence, Bitset *units) {
    if (bitset_count(units) && !evidence_find(evidence, units) &&
        !evidence_implies_pass(evidence, units) && !evidence_implies_failure(evidence, units))
        return set_step(units, 0.3);
    free(units);
    return (SetStep){0};
}

/* If leaving out one unit gives no verdict, leaving out several together may give one. */
static SetStep leave_several_out(const Evidence *evidence, const ProbedSet *failure,
                                 const Bitset *undecided) {
    Bitset *core = bitset_copy(failure->units);
    bitset_subtract(core, undecided);
    SetStep step = if_untried(evidence, core);
    if (bitset_count(undecided) > MOST_UNDECIDED)
        return step;
    bitset_each (unit, undecided)
        bitset_each (other, undecided)
            if (!step.units && other > unit) {
                Bitset *rest = units_without(failure->units, unit);
                bitset_remove(rest, other);
                step = if_untried(evidence, rest);
            }
    return step;
}

/* A superset that passes without the member proves as much as the set itself would. The units
 * added are those of the largest pass so far, which are the least likely to fail. */
static SetStep try_with_passing_units(const Evidence *evidence, const ProbedSet *failure,
                                      const Bitset *undecided) {
    const ProbedSet *largest = NULL;
    vec_each (probed, &evidence->probed_sets)
        if (evidence_clears_subsets(evidence, probed) && (!largest || probed->size > largest->size))
            largest = probed;
    SetStep step = {0};
    if (!largest || evidence->non_monotone || bitset_count(undecided) > MOST_UNDECIDED)
        return step;
    bitset_each (unit, undecided)
        if (!step.units) {
            Bitset *padded = bitset_copy(largest->units);
            bitset_unite(padded, failure->units);
            bitset_remove(padded, unit);
            step = if_untried(evidence, padded);
            step.incidental = true;
        }
    return step;
}

SetStep set_prove(const Evidence *evidence, const ProbedSet *failure) {
    Bitset *unproved = set_unproved(evidence, failure);
    SetStep step = leave_one_out(evidence, failure, unproved);
    if (!step.units)
        step = leave_several_out(evidence, failure, unproved);
    if (!step.units)
        step = try_with_passing_units(evidence, failure, unproved);
    free(unproved);
    return step;
}

/* One flaky unit and a lucky pass look like a larger set, so larger sets are rerun more often. */
SetStep set_confirm(const Evidence *evidence, const ProbedSet *failure) {
    if (probed_runs(failure) < (failure->size > 1 ? 4 : 2))
        return set_step(bitset_copy(failure->units), 0.9);
    if (failure->size < 2 || failure->size > MOST_RECHECKED)
        return (SetStep){0};
    bitset_each (unit, failure->units) {
        Bitset *rest = units_without(failure->units, unit);
        size_t earlier = failure->size == 2 && evidence->context->problem.units_pass_alone;
        if (earlier + evidence_runs(evidence, rest) < 2)
            return set_step(rest, 0.1);
        free(rest);
    }
    return (SetStep){0};
}
