/* Shrinks a failing set. The last unit of its shortest failing prefix is one that the fault
 * needs. That unit is kept in every later probe, and the search repeats on the units before it. */
#include "strategies/sets/flake_model.h"
#include "strategies/sets/plan.h"
#include "strategies/sets/prefixes.h"

enum { FAILURES_BEFORE_SINGLE_UNIT = 5 }; /* after so many without a pass, see if one unit passes */
static const double MOST_CHANCE_UNNEEDED = 0.2; /* for a unit to be kept as needed */
static const double LEAST_SINGLE_CHANCE = 0.25; /* for a unit to be tried on its own */

/* The only member of `units` that `other` lacks, or SIZE_MAX. */
static size_t only_missing(const Bitset *units, const Bitset *other) {
    size_t missing = SIZE_MAX;
    for (size_t i = bitset_word_count(units); i-- > 0;) {
        uint64_t word = units->words[i] & ~other->words[i];
        if (!word)
            continue;
        if (missing != SIZE_MAX || word & (word - 1))
            return SIZE_MAX;
        missing = i * 64 + (size_t)__builtin_ctzll(word);
    }
    return missing;
}

/* With `or_undecided`, also the members without which there was no verdict. */
static Bitset *needed_members(const Evidence *evidence, const ProbedSet *failure,
                              bool or_undecided) {
    Bitset *needed = bitset_new(failure->units->size);
    vec_each (probed, &evidence->probed_sets) {
        bool undecided =
            probed->unknowns || (evidence->non_monotone && probed->size + 1 == failure->size);
        if (probed->failures || probed->size + 1 < failure->size ||
            !(evidence_clears_subsets(evidence, probed) || (or_undecided && undecided)))
            continue;
        size_t unit = only_missing(failure->units, probed->units);
        if (unit != SIZE_MAX)
            bitset_add(needed, unit);
    }
    return needed;
}

Bitset *set_needed(const Evidence *evidence, const ProbedSet *failure) {
    return needed_members(evidence, failure, false);
}

SetStep set_guess(const Evidence *evidence, const Bitset *whole, const Bitset *kept,
                  const Bitset *guess) {
    Bitset *units = bitset_copy(guess);
    bitset_intersect(units, whole);
    bool adds = bitset_count(units) > 0;
    if (kept)
        bitset_unite(units, kept);
    if (adds && !evidence_find(evidence, units) && !evidence_implies_pass(evidence, units))
        return set_step(units, 0.5);
    free(units);
    return (SetStep){0};
}

/* The suspects of the smallest probe that showed this failure and named any of its units. */
static const Bitset *suspects_of(const Evidence *evidence, const ProbedSet *failure) {
    const ProbedSet *naming = NULL;
    vec_each (probed, &evidence->probed_sets)
        if (probed->suspects && (!naming || probed->size < naming->size) &&
            (!failure->signature || probed->signature == failure->signature) &&
            bitset_within(failure->units, probed->units) &&
            bitset_overlaps(probed->suspects, failure->units))
            naming = probed;
    return naming && evidence_trusts_hints(evidence) ? naming->suspects : NULL;
}

/* When passes may be luck no unit is sure to be needed, so the likely ones are kept. */
static bool last_seems_needed(const Prefixes *prefixes) {
    return prefixes->evidence->flaky && prefixes->count &&
           prefixes->chance[prefixes->count - 1] <=
               MOST_CHANCE_UNNEEDED * prefixes->chance[prefixes->count];
}

/* A failing set must be seen to fail on its own in the end, so among the last few candidates it
 * pays to try that at once. */
static SetStep try_likeliest_unit(const Prefixes *prefixes) {
    const Evidence *evidence = prefixes->evidence;
    if (evidence->flaky || prefixes->likeliest_chance < LEAST_SINGLE_CHANCE)
        return (SetStep){0};
    Bitset *units = bitset_copy(prefixes->kept);
    bitset_add(units, prefixes->likeliest);
    if (!evidence_find(evidence, units))
        return set_step(units, prefixes->likeliest_chance);
    free(units);
    return (SetStep){0};
}

static SetStep choose_prefix(const Evidence *evidence, const ProbedSet *failure, Bitset *kept,
                             const Bitset *suspects) {
    Prefixes prefixes = prefixes_new(evidence, failure->units, kept, suspects);
    while (last_seems_needed(&prefixes)) {
        bitset_add(kept, prefixes.units[prefixes.count - 1]);
        prefixes_free(&prefixes);
        prefixes = prefixes_new(evidence, failure->units, kept, suspects);
    }
    SetStep step = try_likeliest_unit(&prefixes);
    if (!step.units && !evidence->passes && !evidence->unknowns &&
        evidence->failures >= FAILURES_BEFORE_SINGLE_UNIT && prefixes.first == 1 &&
        prefixes.count > 1)
        step = set_step(prefixes_units(&prefixes, 1), 0.5);
    if (!step.units)
        step = prefixes_best(&prefixes, prefixes.count, prefixes.chance[prefixes.count]);
    prefixes_free(&prefixes);
    if (evidence->flaky)
        step.chance *= 1 - flake_chance_of_passing(flake_counts(evidence, failure->units), 1);
    return step;
}

SetStep set_shrink(const Evidence *evidence, const ProbedSet *failure) {
    Bitset *kept = needed_members(evidence, failure, true);
    const Bitset *suspects = suspects_of(evidence, failure);
    SetStep step = suspects ? set_guess(evidence, failure->units, kept, suspects) : (SetStep){0};
    step.hinted = step.units != NULL;
    /* Once failing sets overlap, the next is likely to be made of the same units again. */
    if (!step.units && evidence->overlap_cost && bitset_count(kept))
        step = set_guess(evidence, failure->units, kept, evidence->conflicting);
    if (!step.units)
        step = choose_prefix(evidence, failure, kept, suspects);
    free(kept);
    return step;
}
