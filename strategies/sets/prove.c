/* Shows that a failing set passes without any one of its members. Shrinking has mostly done that
 * already; what is left comes from lucky passes, probes without a verdict and erratic suites. */
#include "strategies/sets/flake_model.h"
#include "strategies/sets/plan.h"

enum {
    MOST_STUCK = 4,     /* members without a verdict for which other ways are tried */
    MOST_RECHECKED = 4, /* members, for a set's parts to be confirmed as well */
    CHANCE_PAIRS = 4,   /* sets that only look larger by luck, for each one that is */
};

/* The chance that the trial's fault does not need this member, when passes may be luck. */
static double risk_without(const Evidence *evidence, const Trial *trial, size_t unit) {
    Showing showing = luck_showing(evidence, trial->units);
    if (trial->size == 1)
        return luck_of_hiding(showing, evidence->passes - showing.passes);
    /* Passes of supersets chose this set, so they cannot also be its test. */
    Bitset *rest = units_without(trial->units, unit);
    const Trial *without = evidence_trial(evidence, rest);
    free(rest);
    return CHANCE_PAIRS * luck_of_hiding(showing, without ? without->passes : 0);
}

/* Half of the allowed risk is shared out among the sets, however many there turn out to be. */
static double risk_allowed(const Evidence *evidence, const Trial *trial) {
    size_t shares = (evidence->found + 1) * (evidence->found + 2) * trial->size;
    return evidence->terms->risk / 2 / (double)shares;
}

static bool passes_without(const Evidence *evidence, const Trial *trial, size_t unit) {
    if (trial->size == 1 && evidence->terms->problem.units_pass_alone)
        return true;
    if (evidence->flaky)
        return risk_without(evidence, trial, unit) <= risk_allowed(evidence, trial);
    if (trial->size == 1)
        return evidence->passes > 0;
    Bitset *rest = units_without(trial->units, unit);
    bool passes = (evidence->erratic ? evidence_verifies : evidence_clears)(evidence, rest);
    free(rest);
    return passes;
}

Bitset *set_unproved(const Evidence *evidence, const Trial *trial) {
    Bitset *unproved = bitset_new(trial->units->size);
    bitset_each (unit, trial->units)
        if (!passes_without(evidence, trial, unit))
            bitset_add(unproved, unit);
    return unproved;
}

double set_minimal_risk(const Evidence *evidence, const Trial *trial) {
    double risk = 0;
    if (evidence->flaky && !(trial->size == 1 && evidence->terms->problem.units_pass_alone))
        bitset_each (unit, trial->units)
            risk += risk_without(evidence, trial, unit);
    return risk;
}

bool set_is_minimal(const Evidence *evidence, const Trial *trial) {
    if (evidence->flaky) {
        double risk = evidence->terms->risk / 2;
        return trial->risk <= risk || set_minimal_risk(evidence, trial) <= risk;
    }
    Bitset *unproved = set_unproved(evidence, trial);
    bool minimal = !bitset_count(unproved);
    free(unproved);
    return minimal;
}

static SetStep leave_one_out(const Evidence *evidence, const Trial *focus, const Bitset *unproved) {
    /* "Cannot tell" may be a passing trouble, except where it stands for a different failure. */
    size_t tries = evidence->terms->problem.first_only ? 1 : 2;
    bitset_each (unit, unproved) {
        Bitset *rest = units_without(focus->units, unit);
        const Trial *trial = evidence_trial(evidence, rest);
        if (!trial || (trial->unknowns < tries + trial->passes &&
                       (evidence->flaky || trial->unknowns == trial_runs(trial))))
            return set_step(rest, 0.2);
        free(rest);
    }
    return (SetStep){0};
}

/* Takes `units` over. */
static SetStep if_untried(const Evidence *evidence, Bitset *units) {
    if (bitset_count(units) && !evidence_trial(evidence, units) &&
        !evidence_clears(evidence, units) && !evidence_condemns(evidence, units))
        return set_step(units, 0.3);
    free(units);
    return (SetStep){0};
}

/* Units that cannot be judged apart may still go together. */
static SetStep leave_several_out(const Evidence *evidence, const Trial *focus,
                                 const Bitset *stuck) {
    Bitset *core = bitset_copy(focus->units);
    bitset_subtract(core, stuck);
    SetStep step = if_untried(evidence, core);
    if (bitset_count(stuck) > MOST_STUCK)
        return step;
    bitset_each (unit, stuck)
        bitset_each (other, stuck)
            if (!step.units && other > unit) {
                Bitset *rest = units_without(focus->units, unit);
                bitset_remove(rest, other);
                step = if_untried(evidence, rest);
            }
    return step;
}

/* A pass of a superset proves as much, and the largest pass so far is the safest padding. */
static SetStep pad(const Evidence *evidence, const Trial *focus, const Bitset *stuck) {
    const Trial *largest = NULL;
    vec_each (trial, &evidence->trials)
        if (evidence_vouches(evidence, trial) && (!largest || trial->size > largest->size))
            largest = trial;
    SetStep step = {0};
    if (!largest || evidence->erratic || bitset_count(stuck) > MOST_STUCK)
        return step;
    bitset_each (unit, stuck)
        if (!step.units) {
            Bitset *padded = bitset_copy(largest->units);
            bitset_unite(padded, focus->units);
            bitset_remove(padded, unit);
            step = if_untried(evidence, padded);
            step.incidental = true;
        }
    return step;
}

SetStep set_prove(const Evidence *evidence, const Trial *focus) {
    Bitset *unproved = set_unproved(evidence, focus);
    SetStep step = leave_one_out(evidence, focus, unproved);
    if (!step.units)
        step = leave_several_out(evidence, focus, unproved);
    if (!step.units)
        step = pad(evidence, focus, unproved);
    free(unproved);
    return step;
}

/* One flaky unit and a lucky pass look like a larger set, so those are held to more. */
SetStep set_confirm(const Evidence *evidence, const Trial *focus) {
    if (trial_runs(focus) < (focus->size > 1 ? 4 : 2))
        return set_step(bitset_copy(focus->units), 0.9);
    if (focus->size < 2 || focus->size > MOST_RECHECKED)
        return (SetStep){0};
    bitset_each (unit, focus->units) {
        Bitset *rest = units_without(focus->units, unit);
        size_t earlier = focus->size == 2 && evidence->terms->problem.units_pass_alone;
        if (earlier + evidence_runs(evidence, rest) < 2)
            return set_step(rest, 0.1);
        free(rest);
    }
    return (SetStep){0};
}
