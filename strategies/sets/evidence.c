/* Records verdicts, notices when they contradict one another, and says what follows from them. */
#include "strategies/sets/evidence.h"

#include <string.h>

#include "strategies/sets/hitting_set.h"

enum { LARGE_SET_SIZE = 12 };

Evidence evidence_new(const SetContext *context) {
    size_t count = context->problem.count;
    Evidence evidence = {.context = context,
                         .flaky = context->problem.flaky,
                         .exclude = bitset_new(count),
                         .conflicting = bitset_new(count),
                         .last_resort = bitset_new(count),
                         .unjudgeable = bitset_new(count)};
    evidence_choose_list(&evidence);
    return evidence;
}

Evidence evidence_copy(const Evidence *evidence) {
    Evidence copy = *evidence;
    copy.probed_sets.capacity = copy.probed_sets.count + 1;
    copy.probed_sets.items = mem_resize(NULL, copy.probed_sets.capacity, sizeof(ProbedSet));
    if (copy.probed_sets.count)
        memcpy(copy.probed_sets.items, evidence->probed_sets.items,
               copy.probed_sets.count * sizeof(ProbedSet));
    copy.exclude = bitset_copy(evidence->exclude);
    copy.conflicting = bitset_copy(evidence->conflicting);
    copy.last_resort = bitset_copy(evidence->last_resort);
    copy.unjudgeable = bitset_copy(evidence->unjudgeable);
    return copy;
}

void evidence_free(Evidence *evidence) {
    vec_free(&evidence->probed_sets);
    free(evidence->exclude);
    free(evidence->conflicting);
    free(evidence->last_resort);
    free(evidence->unjudgeable);
}

static bool lies_in(const ProbedSet *part, const ProbedSet *whole) {
    return part->size <= whole->size && bitset_within(part->units, whole->units);
}

void evidence_choose_list(Evidence *evidence) {
    BorrowedSets sets = {0};
    vec_each (known, evidence->context->problem.known)
        vec_push(&sets, *known);
    bitset_clear(evidence->conflicting);
    evidence->found = 0;
    vec_each (probed, &evidence->probed_sets) {
        if (!probed->found)
            continue;
        evidence->found++;
        vec_push(&sets, probed->units);
        if (probed->size > 1)
            bitset_unite(evidence->conflicting, probed->units);
    }
    evidence->shortest =
        hitting_set_choose(evidence->context, evidence->last_resort, &sets, evidence->exclude);
    vec_free(&sets);
}

static void explain_by(Evidence *evidence, const ProbedSet *found) {
    vec_each (probed, &evidence->probed_sets)
        if (probed->failures && !probed->explained)
            probed->explained = lies_in(found, probed);
}

void evidence_accept(Evidence *evidence, ProbedSet *probed) {
    size_t length = bitset_count(evidence->exclude);
    bool overlaps = bitset_overlaps(probed->units, evidence->conflicting);
    probed->found = true;
    evidence->passes_in_a_row = 0;
    explain_by(evidence, probed);
    evidence_choose_list(evidence);
    if (overlaps && bitset_count(evidence->exclude) <= length)
        evidence->overlap_cost += (probed->size - 1) * (probed->size - 1);
}

void evidence_give_up(Evidence *evidence, const ProbedSet *probed) {
    vec_each (other, &evidence->probed_sets)
        if (probed_is_unexplained(other) && lies_in(probed, other))
            other->unrepeatable = true;
    evidence->unrepeatable_count++;
    evidence->passes_in_a_row = 0;
}

/* Takes back the found sets that are supersets of `smaller`, or all of them if it is NULL. */
static void reopen(Evidence *evidence, const ProbedSet *smaller) {
    bool changed = false;
    vec_each (probed, &evidence->probed_sets)
        if (probed->found && probed != smaller && (!smaller || lies_in(smaller, probed))) {
            probed->found = false;
            changed = true;
        }
    if (!changed)
        return;
    vec_each (probed, &evidence->probed_sets)
        probed->explained = false;
    vec_each (probed, &evidence->probed_sets)
        if (probed->found)
            explain_by(evidence, probed);
    evidence_choose_list(evidence);
}

/* A set passed although a part of it failed. Either a fault is flaky or the suite is not
 * monotone. All that was inferred is now in doubt, so each found set has to be proved again. */
static void handle_contradiction(Evidence *evidence) {
    if (evidence->flaky || evidence->non_monotone)
        return;
    if (evidence->context->problem.confirm)
        evidence->flaky = true;
    else
        evidence->non_monotone = evidence->too_many_sets = true;
    reopen(evidence, NULL);
}

static void record_pass(Evidence *evidence, ProbedSet *probed) {
    probed->passes++;
    probed->passes_since_failure++;
    evidence->passes++;
    evidence->passes_in_a_row++;
    vec_each (other, &evidence->probed_sets)
        if (other->failures && lies_in(other, probed)) {
            probed->contradicted = true;
            handle_contradiction(evidence);
            return;
        }
}

static void record_failure(Evidence *evidence, ProbedSet *probed) {
    probed->failures++;
    probed->passes_since_failure = 0;
    probed->unrepeatable = false;
    evidence->failures++;
    evidence->passes_in_a_row = 0;
    reopen(evidence, probed);
    vec_each (other, &evidence->probed_sets)
        if (other->passes && lies_in(probed, other)) {
            other->contradicted = true;
            handle_contradiction(evidence);
        }
    if (probed->size == 1 && evidence->context->problem.units_pass_alone)
        handle_contradiction(evidence);
    vec_each (other, &evidence->probed_sets)
        if (other->found && lies_in(other, probed))
            probed->explained = true;
}

/* Many commands refuse an empty list of units. That is no failure of the suite. */
static bool is_refusal(const Evidence *evidence, const ProbedSet *probed, const char *signature) {
    if (probed->size || !signature)
        return false;
    if (evidence->passes && !evidence->flaky)
        return true;
    vec_each (other, &evidence->probed_sets)
        if (other->failures && other->signature == signature)
            return false;
    return true;
}

void evidence_record(Evidence *evidence, const SetStep *step, size_t ticket, SetVerdict verdict) {
    ProbedSet *probed = evidence_find(evidence, step->units);
    if (!probed) {
        vec_push(&evidence->probed_sets,
                 (ProbedSet){.units = step->units, .size = bitset_count(step->units)});
        probed = &evidence->probed_sets.items[evidence->probed_sets.count - 1];
    }
    if (verdict.outcome == OUTCOME_PASS) {
        evidence->hints_wrong += step->hinted;
        record_pass(evidence, probed);
    } else if (verdict.outcome == OUTCOME_FAIL &&
               !is_refusal(evidence, probed, verdict.signature)) {
        evidence->hints_right += step->hinted;
        if (!probed->failures) {
            probed->ticket = ticket;
            probed->signature = verdict.signature;
            probed->suspects = verdict.suspects;
            probed->parts = step->parts;
            probed->incidental = step->incidental;
        }
        record_failure(evidence, probed);
    } else {
        evidence->hints_wrong += step->hinted;
        probed->unknowns++;
        evidence->unknowns++;
    }
}

ProbedSet *evidence_find(const Evidence *evidence, const Bitset *units) {
    size_t size = bitset_count(units);
    vec_each (probed, &evidence->probed_sets)
        if (probed->size == size && bitset_equal(probed->units, units))
            return probed;
    return NULL;
}

size_t evidence_runs(const Evidence *evidence, const Bitset *units) {
    const ProbedSet *probed = evidence_find(evidence, units);
    return probed ? probed_runs(probed) : 0;
}

bool evidence_clears_subsets(const Evidence *evidence, const ProbedSet *probed) {
    return probed->passes && !probed->contradicted && !evidence->flaky;
}

bool evidence_believes_pass(const Evidence *evidence, const ProbedSet *probed) {
    if (evidence->flaky)
        return !probed->contradicted && probed->passes >= evidence->context->sure_passes;
    return probed->passes && !probed->failures;
}

static bool passed_alone(const Evidence *evidence, const Bitset *units) {
    return evidence->context->problem.units_pass_alone && !evidence->flaky &&
           bitset_count(units) <= 1;
}

bool evidence_verifies(const Evidence *evidence, const Bitset *units) {
    const ProbedSet *probed = evidence_find(evidence, units);
    return bitset_next(units, 0) == units->size || passed_alone(evidence, units) ||
           (probed && evidence_believes_pass(evidence, probed));
}

bool evidence_implies_pass(const Evidence *evidence, const Bitset *units) {
    vec_each (probed, &evidence->probed_sets)
        if (evidence_clears_subsets(evidence, probed) && bitset_within(units, probed->units))
            return true;
    return passed_alone(evidence, units);
}

bool evidence_holds_known(const Evidence *evidence, const Bitset *units) {
    vec_each (known, evidence->context->problem.known)
        if (bitset_within(*known, units))
            return true;
    return false;
}

bool evidence_implies_failure(const Evidence *evidence, const Bitset *units) {
    vec_each (probed, &evidence->probed_sets)
        if (probed->failures && !probed->unrepeatable && bitset_within(probed->units, units))
            return true;
    return evidence_holds_known(evidence, units);
}

bool evidence_has_new_signature(const Evidence *evidence, const ProbedSet *probed) {
    vec_each (other, &evidence->probed_sets)
        if (other->found && (!other->signature || other->signature == probed->signature))
            return false;
    return probed->signature != NULL;
}

bool evidence_trusts_hints(const Evidence *evidence) {
    return evidence->hints_wrong < 2 + evidence->hints_right + evidence->found / 2;
}

bool failing_sets_too_large(const Evidence *evidence) {
    if (!evidence->too_many_sets || evidence->flaky)
        return false;
    vec_each (probed, &evidence->probed_sets)
        if (probed->found && probed->size >= LARGE_SET_SIZE)
            return true;
    return false;
}

Bitset *set_remainder(const Evidence *evidence) {
    Bitset *rest = units_outside(evidence->exclude);
    if (evidence->too_many_sets)
        bitset_subtract(rest, evidence->conflicting);
    return rest;
}
