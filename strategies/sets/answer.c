/* Says what the evidence shows, and no more: each claim is checked against the verdicts again. */
#include "strategies/sets/answer.h"

#include <math.h>

#include "strategies/sets/flake_model.h"
#include "strategies/sets/plan.h"

static void add_set(SetAnswer *answer, const Trial *trial, bool minimal) {
    vec_push(&answer->sets, (FailingSet){.units = bitset_copy(trial->units),
                                         .ticket = trial->ticket,
                                         .failures = trial->failures,
                                         .runs = trial->failures + trial->passes,
                                         .minimal = minimal});
}

static void add_found_sets(SetAnswer *answer, const Evidence *evidence) {
    vec_each (trial, &evidence->trials) {
        /* In an erratic suite, a set may fail alone and yet pass with the rest. */
        if (!trial->found || (answer->verified && !bitset_overlaps(trial->units, answer->exclude)))
            continue;
        bool minimal = set_is_minimal(evidence, trial);
        add_set(answer, trial, minimal);
        if (evidence->flaky && minimal)
            answer->confidence -= fmin(trial->risk, set_minimal_risk(evidence, trial));
        if (!trial->size)
            answer->doubt = "It fails even with no units at all, so none of them is to blame.";
        else if (!minimal)
            answer->doubt = "A failing set could not be shown to be minimal, because probes of its "
                            "parts gave no verdict.";
    }
}

/* Leaving out any unit that the failure in hand is known to need is better than leaving it whole.
 */
static void add_unfinished(SetAnswer *answer, const Evidence *evidence, const Trial *focus) {
    const double *loss = evidence->terms->problem.loss;
    add_set(answer, focus, false);
    Bitset *needed = focus->size == 1 ? bitset_copy(focus->units) : set_needed(evidence, focus);
    size_t least = bitset_next(needed, 0);
    bitset_each (unit, needed)
        least = loss[unit] < loss[least] ? unit : least;
    if (least < needed->size && evidence->passes && !bitset_overlaps(needed, answer->exclude))
        bitset_add(answer->exclude, least);
    free(needed);
}

static void add_faded(SetAnswer *answer, const Evidence *evidence) {
    const Trial *smallest = NULL;
    vec_each (trial, &evidence->trials)
        if (trial->faded && !trial->explained && (!smallest || trial->size < smallest->size))
            smallest = trial;
    if (!smallest)
        return;
    add_set(answer, smallest, false);
    answer->doubt = "A failure was seen, but it came back too rarely to be traced.";
}

static ListQuality judge_list(const Evidence *evidence, const Bitset *passing) {
    if (!set_is_maximal(evidence, passing))
        return LIST_UNPROVEN;
    size_t length = passing->size - bitset_count(passing);
    bool shortest = evidence->shortest && length == bitset_count(evidence->exclude);
    return !length || (shortest && !evidence->erratic) ? LIST_SMALLEST : LIST_IRREDUCIBLE;
}

/* The chance that a fault among the units that are not excluded would have shown by now. */
static double chance_of_showing(const Evidence *evidence, const Bitset *exclude) {
    Bitset *rest = units_outside(exclude);
    const Trial *trial = evidence_trial(evidence, rest);
    size_t passes = trial && !trial->contradicted ? trial->passes : 0;
    double chance = bitset_count(rest) ? 1 - luck_of_hiding((Showing){0}, passes) : 1;
    free(rest);
    return chance;
}

static bool blames_nobody(const Evidence *evidence) {
    vec_each (trial, &evidence->trials)
        if (trial->found && (!trial->size || evidence->terms->problem.first_only))
            return true;
    return false;
}

SetAnswer set_answer_from(const Evidence *evidence, bool finished) {
    bool listless = blames_nobody(evidence);
    Bitset *passing = listless ? NULL : set_best_pass(evidence);
    SetAnswer answer = {
        .exclude = passing ? units_outside(passing) : bitset_copy(evidence->exclude),
        .verified = finished && passing,
        .quality = finished && passing ? judge_list(evidence, passing) : LIST_UNPROVEN,
        .confidence = 1};
    free(passing);
    if (evidence->flaky && !listless)
        answer.confidence = chance_of_showing(evidence, answer.exclude);
    if (!answer.verified && !listless)
        answer.doubt = "Probes gave no verdict, so the rest was never seen to pass together.";
    add_found_sets(&answer, evidence);
    if (!listless)
        add_faded(&answer, evidence);
    const Trial *focus = finished ? NULL : set_focus(evidence);
    if (focus)
        add_unfinished(&answer, evidence, focus);
    if (!finished)
        answer.doubt = "The search was stopped before its end.";
    if (evidence->terms->problem.first_only)
        bitset_clear(answer.exclude);
    answer.confidence = fmax(answer.confidence, 0);
    return answer;
}

void set_answer_free(SetAnswer *answer) {
    vec_each (set, &answer->sets)
        free(set->units);
    vec_free(&answer->sets);
    free(answer->exclude);
    answer->exclude = NULL;
}
