/* Looks for the next failure among the units that are not excluded, by growing a passing set in
 * steps that fail about half the time. The last step is the whole remainder. */
#include "strategies/sets/plan.h"
#include "strategies/sets/prefixes.h"

enum {
    MOST_UNJUDGEABLE = 8, /* units that may be left out because they prevent a verdict */
    MOST_PROBES_WITHOUT_VERDICT = 16, /* before a command that never gave one is given up */
};

/* The smallest failure whose signature no found set accounts for. It holds a further fault. */
static const ProbedSet *find_further_failure(const Evidence *evidence, const Bitset *target) {
    const ProbedSet *further = NULL;
    const char *old = NULL;
    Bitset *rest = bitset_new(target->size);
    vec_each (probed, &evidence->probed_sets) {
        if (!probed->explained || probed->signature == old ||
            (further && probed->size >= further->size))
            continue;
        if (!evidence_has_new_signature(evidence, probed)) {
            old = probed->signature;
            continue;
        }
        bitset_assign(rest, probed->units);
        bitset_intersect(rest, target);
        if (!evidence_implies_pass(evidence, rest))
            further = probed;
    }
    free(rest);
    return further;
}

/* The length of the shortest prefix that no longer one adds any of these units to. */
static size_t shortest_holding(const Prefixes *prefixes, const Bitset *units) {
    size_t length = prefixes->count;
    while (length && !bitset_has(units, prefixes->units[length - 1]))
        length--;
    return length;
}

/* The length of the shortest prefix that may fail but was probed without a verdict, or SIZE_MAX. */
static size_t first_unknown(const Prefixes *prefixes) {
    for (size_t length = prefixes->first; length < prefixes->count; length++)
        if (prefixes->priority[length] == 0)
            return length;
    return SIZE_MAX;
}

static SetStep next_block(const Prefixes *prefixes, const ProbedSet *further) {
    size_t limit = further ? shortest_holding(prefixes, further->units) : 0;
    if (first_unknown(prefixes) != SIZE_MAX)
        return (SetStep){0};
    if (limit > prefixes->first)
        return prefixes_best(prefixes, limit, prefixes->chance[limit] / 0.9);
    if (limit == prefixes->first)
        return set_step(prefixes_units(prefixes, limit), 0.9);
    /* A pass of everything ends the search, which is worth a worse split. */
    return prefixes->chance[prefixes->count] > 0.7 ? prefixes_best(prefixes, prefixes->count, 1)
                                                   : (SetStep){0};
}

static SetStep explore(const Evidence *evidence, const Prefixes *prefixes, const Bitset *target) {
    SetStep step = {0};
    if (!evidence->failures || evidence->flaky || evidence->context->problem.ddmin)
        return set_step(bitset_copy(target), evidence->failures ? 0.2 : 0.8);
    const ProbedSet *further = find_further_failure(evidence, target);
    if (further && further->suspects && evidence_trusts_hints(evidence))
        step = set_guess(evidence, target, NULL, further->suspects);
    step.hinted = step.units != NULL;
    if (!step.units && evidence->overlap_cost)
        step = set_guess(evidence, target, NULL, evidence->conflicting);
    if (!step.units)
        step = next_block(prefixes, further);
    return step.units ? step : set_step(bitset_copy(target), prefixes->chance[prefixes->count]);
}

/* Tries for another list of the same length, whose remainder may get a verdict. */
static bool change_list(Evidence *evidence) {
    if (bitset_within(evidence->exclude, evidence->last_resort))
        return false;
    bitset_unite(evidence->last_resort, evidence->exclude);
    evidence_choose_list(evidence);
    return true;
}

/* Bisects for a unit that prevents a verdict. A step without units means that it was found. */
static SetStep find_unjudgeable_unit(Evidence *evidence, const Prefixes *prefixes) {
    size_t unknown = first_unknown(prefixes), first = prefixes->first;
    if (unknown == SIZE_MAX)
        unknown = prefixes->count;
    while (first < unknown) {
        size_t middle = (first + unknown - 1) / 2;
        Bitset *units = prefixes_units(prefixes, middle);
        if (!evidence_find(evidence, units))
            return set_step(units, 0.3);
        free(units);
        first = middle + 1;
    }
    bitset_add(evidence->unjudgeable, prefixes->units[unknown - 1]);
    return (SetStep){0};
}

static bool deserves_probe(const Evidence *evidence, const Bitset *units, size_t tries) {
    const ProbedSet *probed = evidence_find(evidence, units);
    return !probed || (probed->unknowns < tries + probed->passes && !probed->failures &&
                       probed->passes < (evidence->flaky ? evidence->context->sure_passes : 1));
}

static bool lacks_verdict(const Evidence *evidence, const Bitset *target) {
    const ProbedSet *probed = evidence_find(evidence, target);
    return probed && probed->unknowns == probed_runs(probed) &&
           bitset_count(evidence->unjudgeable) < MOST_UNJUDGEABLE &&
           (evidence->passes || evidence->failures ||
            evidence->unknowns < MOST_PROBES_WITHOUT_VERDICT);
}

/* False if the exclude list or the unjudgeable units changed instead, so that the caller must
 * try again. */
static bool try_to_grow(Evidence *evidence, SetStep *step) {
    Bitset *rest = set_remainder(evidence), *target = bitset_copy(rest);
    Bitset *nothing = bitset_new(rest->size);
    bitset_subtract(target, evidence->unjudgeable);
    Prefixes prefixes = prefixes_new(evidence, target, nothing, NULL);
    bool whole = bitset_equal(target, rest), settled = true;
    if (evidence_verifies(evidence, target)) {
        if (!evidence_verifies(evidence, rest) && deserves_probe(evidence, rest, 2))
            *step = set_step(bitset_copy(rest), 0.2);
    } else if (deserves_probe(evidence, target, whole ? 2 : 1)) {
        *step = evidence_find(evidence, target) ? set_step(bitset_copy(target), 0.15)
                                                : explore(evidence, &prefixes, target);
    } else if (lacks_verdict(evidence, target)) {
        if (!whole || !change_list(evidence))
            *step = find_unjudgeable_unit(evidence, &prefixes);
        settled = step->units != NULL;
    }
    prefixes_free(&prefixes);
    free(nothing);
    free(target);
    free(rest);
    return settled;
}

SetStep set_grow(Evidence *evidence) {
    SetStep step = {0};
    while (!try_to_grow(evidence, &step))
        continue;
    return step;
}
