#include "bisect/categories/common_failure.h"

#include "bisect/result/blame.h"

enum { MOST_OTHERS_TRIED = 3 };

static bool would_blame_nobody(const Result *result) {
    Result *copy = result_copy(result);
    blame_review(copy);
    bool blames = copy->status == RESULT_INCONCLUSIVE;
    result_free(copy);
    return blames;
}

static size_t smallest_of(const Suite *suite, const Bitset *units) {
    size_t smallest = NO_UNIT;
    bitset_each (unit, units)
        if (smallest == NO_UNIT ||
            suite->units.items[unit].sources < suite->units.items[smallest].sources)
            smallest = unit;
    return smallest;
}

/* Whether the failure would still be common to all, if this unit had been chosen too. */
static bool fails_alike(Task *task, Run *run, Suite *suite, size_t unit, const Result *result) {
    progress_phase(run->progress, "trying %s, to see whether the toolchain is at fault",
                   suite->units.items[unit].name);
    Bitset *one = bitset_new(suite->units.count);
    bitset_add(one, unit);
    Verdict verdict = probe_survey(task, run, suite,
                                   &(SurveyPlan){one, .run = result->ran == FLAG_TRUE}, NULL, NULL);
    Result *wider = result_copy(result);
    findings_move(&wider->findings, &verdict.findings);
    bool alike = verdict.outcome != OUTCOME_PASS && would_blame_nobody(wider);
    result_free(wider);
    verdict_free(&verdict);
    free(one);
    return alike;
}

void common_failure_review(Task *task, Run *run, Suite *suite, const Bitset *others,
                           Result *result) {
    bool common = true;
    if (bitset_count(others) && suite->spec.kind->survey && result->findings.count &&
        result->status != RESULT_INCONCLUSIVE && would_blame_nobody(result)) {
        Bitset *left = bitset_copy(others);
        for (int tried = 0; common && tried < MOST_OTHERS_TRIED && bitset_count(left); tried++) {
            size_t unit = smallest_of(suite, left);
            bitset_remove(left, unit);
            common = run_halted(task, run) || fails_alike(task, run, suite, unit, result);
        }
        free(left);
    }
    if (common)
        blame_review(result);
}
