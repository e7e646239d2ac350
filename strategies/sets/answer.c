/* The answer claims no more than was seen, so each claim is checked against the verdicts again. */
#include "strategies/sets/answer.h"

#include <math.h>

#include "strategies/sets/flake_model.h"
#include "strategies/sets/plan.h"

static void add_set(SetAnswer *answer, const ProbedSet *probed, bool minimal) {
    vec_push(&answer->sets, (FailingSet){.units = bitset_copy(probed->units),
                                         .ticket = probed->ticket,
                                         .failures = probed->failures,
                                         .runs = probed->failures + probed->passes,
                                         .minimal = minimal});
}

static void add_found_sets(SetAnswer *answer, const Evidence *evidence) {
    vec_each (probed, &evidence->probed_sets) {
        /* In a suite that is not monotone, a set may fail alone and yet pass with the rest. */
        if (!probed->found ||
            (answer->verified && !bitset_overlaps(probed->units, answer->exclude)))
            continue;
        bool minimal = set_is_minimal(evidence, probed);
        add_set(answer, probed, minimal);
        if (evidence->flaky && minimal)
            answer->confidence -= fmin(probed->risk, set_minimal_risk(evidence, probed));
        if (!probed->size)
            answer->doubt = "It fails even with no units at all, so none of them is to blame.";
        else if (!minimal)
            answer->doubt = "A failing set could not be shown to be minimal, because probes of its "
                            "parts gave no verdict.";
    }
}

/* The search was stopped while it shrank this failure. Excluding one unit that the failure is
 * known to need is more useful than excluding none. */
static void add_unfinished(SetAnswer *answer, const Evidence *evidence, const ProbedSet *failure) {
    const double *loss = evidence->context->problem.loss;
    add_set(answer, failure, false);
    Bitset *needed =
        failure->size == 1 ? bitset_copy(failure->units) : set_needed(evidence, failure);
    size_t least = bitset_next(needed, 0);
    bitset_each (unit, needed)
        least = loss[unit] < loss[least] ? unit : least;
    if (least < needed->size && evidence->passes && !bitset_overlaps(needed, answer->exclude))
        bitset_add(answer->exclude, least);
    free(needed);
}

static void add_unrepeatable(SetAnswer *answer, const Evidence *evidence) {
    const ProbedSet *smallest = NULL;
    vec_each (probed, &evidence->probed_sets)
        if (probed->unrepeatable && !probed->explained &&
            (!smallest || probed->size < smallest->size))
            smallest = probed;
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
    return !length || (shortest && !evidence->non_monotone) ? LIST_SMALLEST : LIST_IRREDUCIBLE;
}

/* The chance that a fault among the units that are not excluded would have shown by now. */
static double chance_of_showing(const Evidence *evidence, const Bitset *exclude) {
    Bitset *rest = units_outside(exclude);
    const ProbedSet *probed = evidence_find(evidence, rest);
    size_t passes = probed && !probed->contradicted ? probed->passes : 0;
    double chance = bitset_count(rest) ? 1 - flake_chance_of_passing((FlakeCounts){0}, passes) : 1;
    free(rest);
    return chance;
}

static bool makes_no_list(const Evidence *evidence) {
    vec_each (probed, &evidence->probed_sets)
        if (probed->found && (!probed->size || evidence->context->problem.first_only))
            return true;
    return false;
}

SetAnswer set_answer_from(const Evidence *evidence, bool finished) {
    bool no_list = makes_no_list(evidence);
    Bitset *passing = no_list ? NULL : set_best_pass(evidence);
    SetAnswer answer = {
        .exclude = passing ? units_outside(passing) : bitset_copy(evidence->exclude),
        .verified = finished && passing,
        .quality = finished && passing ? judge_list(evidence, passing) : LIST_UNPROVEN,
        .confidence = 1};
    free(passing);
    if (evidence->flaky && !no_list)
        answer.confidence = chance_of_showing(evidence, answer.exclude);
    if (!answer.verified && !no_list)
        answer.doubt = "Probes gave no verdict, so the rest was never seen to pass together.";
    add_found_sets(&answer, evidence);
    if (!no_list)
        add_unrepeatable(&answer, evidence);
    const ProbedSet *failure = finished ? NULL : set_current_failure(evidence);
    if (failure)
        add_unfinished(&answer, evidence, failure);
    if (!finished)
        answer.doubt = "The search was stopped before its end.";
    if (evidence->context->problem.first_only)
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
