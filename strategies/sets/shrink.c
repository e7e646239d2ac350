/* Shrinks a failure. The shortest failing prefix ends in a unit that the fault needs; that unit is
 * kept from then on, and the search repeats on those before it. */
#include "strategies/sets/chain.h"
#include "strategies/sets/flake_model.h"
#include "strategies/sets/plan.h"

enum { FAILURES_BEFORE_DOUBT = 5 }; /* without a pass, before asking if anything passes at all */
static const double DOUBT_OF_KEPT = 0.2;     /* the most chance of not being needed */
static const double FAVOURITE_CHANCE = 0.25; /* the least that is worth a probe of its own */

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

/* With `or_stuck`, also the members without which there was no verdict to go by. */
static Bitset *needed_members(const Evidence *evidence, const Trial *focus, bool or_stuck) {
    Bitset *needed = bitset_new(focus->units->size);
    vec_each (trial, &evidence->trials) {
        bool stuck = trial->unknowns || (evidence->erratic && trial->size + 1 == focus->size);
        if (trial->failures || trial->size + 1 < focus->size ||
            !(evidence_vouches(evidence, trial) || (or_stuck && stuck)))
            continue;
        size_t unit = only_missing(focus->units, trial->units);
        if (unit != SIZE_MAX)
            bitset_add(needed, unit);
    }
    return needed;
}

Bitset *set_needed(const Evidence *evidence, const Trial *focus) {
    return needed_members(evidence, focus, false);
}

SetStep set_guess(const Evidence *evidence, const Bitset *whole, const Bitset *kept,
                  const Bitset *guess) {
    Bitset *units = bitset_copy(guess);
    bitset_intersect(units, whole);
    bool adds = bitset_count(units) > 0;
    if (kept)
        bitset_unite(units, kept);
    if (adds && !evidence_trial(evidence, units) && !evidence_clears(evidence, units))
        return set_step(units, 0.5);
    free(units);
    return (SetStep){0};
}

/* From the smallest probe that showed this failure and named any of its units. */
static const Bitset *suspects_of(const Evidence *evidence, const Trial *focus) {
    const Trial *naming = NULL;
    vec_each (trial, &evidence->trials)
        if (trial->suspects && (!naming || trial->size < naming->size) &&
            (!focus->signature || trial->signature == focus->signature) &&
            bitset_within(focus->units, trial->units) &&
            bitset_overlaps(trial->suspects, focus->units))
            naming = trial;
    return naming && evidence_heeds_hints(evidence) ? naming->suspects : NULL;
}

/* When passes may be luck no unit is sure to be needed, so the likely ones are kept. */
static bool last_seems_needed(const Chain *chain) {
    return chain->evidence->flaky && chain->count &&
           chain->chance[chain->count - 1] <= DOUBT_OF_KEPT * chain->chance[chain->count];
}

/* A failing set must be seen to fail on its own in the end, so among the last few candidates it
 * pays to try that at once. */
static SetStep try_favourite(const Chain *chain) {
    const Evidence *evidence = chain->evidence;
    if (evidence->flaky || chain->favourite_chance < FAVOURITE_CHANCE)
        return (SetStep){0};
    Bitset *units = bitset_copy(chain->kept);
    bitset_add(units, chain->favourite);
    if (!evidence_trial(evidence, units))
        return set_step(units, chain->favourite_chance);
    free(units);
    return (SetStep){0};
}

static SetStep cut_prefix(const Evidence *evidence, const Trial *focus, Bitset *kept,
                          const Bitset *suspects) {
    Chain chain = chain_new(evidence, focus->units, kept, suspects);
    while (last_seems_needed(&chain)) {
        bitset_add(kept, chain.units[chain.count - 1]);
        chain_free(&chain);
        chain = chain_new(evidence, focus->units, kept, suspects);
    }
    SetStep step = try_favourite(&chain);
    if (!step.units && !evidence->passes && !evidence->unknowns &&
        evidence->failures >= FAILURES_BEFORE_DOUBT && chain.first == 1 && chain.count > 1)
        step = set_step(chain_cut(&chain, 1), 0.5);
    if (!step.units)
        step = chain_best(&chain, chain.count, chain.chance[chain.count]);
    chain_free(&chain);
    if (evidence->flaky)
        step.chance *= 1 - luck_of_hiding(luck_showing(evidence, focus->units), 1);
    return step;
}

SetStep set_shrink(const Evidence *evidence, const Trial *focus) {
    Bitset *kept = needed_members(evidence, focus, true);
    const Bitset *suspects = suspects_of(evidence, focus);
    SetStep step = suspects ? set_guess(evidence, focus->units, kept, suspects) : (SetStep){0};
    step.hinted = step.units != NULL;
    /* Once failing sets overlap, the next is likely to be made of the same units again. */
    if (!step.units && evidence->waste && bitset_count(kept))
        step = set_guess(evidence, focus->units, kept, evidence->familiar);
    if (!step.units)
        step = cut_prefix(evidence, focus, kept, suspects);
    free(kept);
    return step;
}
