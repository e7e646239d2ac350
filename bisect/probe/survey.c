/* A survey tries each unit alone, in one keep-going build. It skips the units that an unfinished
 * run has judged (resume.h), and gives every other unit's verdict to the journal as soon as it is
 * known. */
#include "bisect/probe/judge.h"
#include "bisect/probe/machine_faults.h"
#include "bisect/probe/resume.h"

/* A failure from before any test passed may have been the machine's, and be over by now. Puts the
 * units to try again in `units`, and returns whether there are any. */
static bool reopen_doubtful(Judge *judge, bool first_round, Bitset *units) {
    ProbeRecord *record = &judge->record;
    bool passed = device_has_passed_a_test(&judge->device);
    bitset_clear(units);
    for (size_t unit = 0; passed && unit < units->size; unit++)
        if (record->units[unit].provisional)
            bitset_add(units, unit);
    if (!passed)
        resume_choose_canaries(record, first_round, units);
    bitset_each (unit, units)
        unit_record_clear(&record->units[unit]);
    return bitset_count(units) > 0;
}

/* Once the machine has turned out to be broken, none of the failed tests can be trusted. */
static void retract_run_failures(ProbeRecord *record) {
    for (size_t unit = 0; unit < record->suite->units.count; unit++)
        if (findings_failed_at_run(&record->units[unit].findings)) {
            unit_record_clear(&record->units[unit]);
            record_save_unit(record, unit);
        }
}

/* The outcome takes the unit's `tests`. */
static UnitOutcome outcome_of(UnitRecord *unit) {
    if (!unit->finished && !unit->findings.count)
        return (UnitOutcome){0};
    Outcome outcome = unit->findings.count               ? OUTCOME_FAIL
                      : unit_tests_skipped(&unit->tests) ? OUTCOME_UNKNOWN
                                                         : OUTCOME_PASS;
    UnitTests tests = unit->tests;
    unit->tests = (UnitTests){0};
    return (UnitOutcome){
        true, outcome, unit->build_seconds, unit->test_seconds, finding_copy(unit->one_off_failure),
        tests};
}

static Verdict survey_verdict(const Task *task, ProbeRecord *record, UnitOutcomes *outcomes) {
    Verdict verdict = record_verdict(task, record);
    bool skipped = false;
    if (outcomes)
        *outcomes = (UnitOutcomes){0};
    for (size_t unit = 0; unit < record->suite->units.count; unit++) {
        skipped |= unit_tests_skipped(&record->units[unit].tests);
        if (outcomes)
            vec_push(outcomes, outcome_of(&record->units[unit]));
        findings_move(&verdict.findings, &record->units[unit].findings);
    }
    if (verdict.outcome == OUTCOME_PASS && verdict.findings.count)
        verdict.outcome = OUTCOME_FAIL;
    else if (verdict.outcome == OUTCOME_PASS && skipped)
        verdict.outcome = OUTCOME_UNKNOWN;
    return verdict;
}

Verdict probe_survey(Task *task, Run *run, Suite *suite, const SurveyPlan *plan, const char *search,
                     UnitOutcomes *outcomes) {
    const SuiteKind *kind = suite->spec.kind;
    Bitset *units = bitset_copy(plan->units);
    SurveyPlan rest = *plan;
    Bitset *left_out = plan->left_out ? bitset_copy(plan->left_out) : bitset_new(units->size);
    rest.units = units;
    rest.left_out = left_out;
    Judge judge = {.record = {run, suite, search,
                              .units = mem_alloc(suite->units.count + 1, sizeof(UnitRecord))},
                   .reruns.policy = doubt_policy(run, plan->passes)};
    ProbeRecord *record = &judge.record;
    Observer observer = judge_observer(&judge);
    resume_skip_judged(record, plan, units, left_out);
    if (bitset_count(units) || !bitset_count(plan->units))
        kind->survey(task, suite, &rest, &observer, run->error);
    for (bool first = true;
         !run_halted(task, run) && !record->findings.count && reopen_doubtful(&judge, first, units);
         first = false)
        kind->survey(task, suite, &rest, &observer, run->error);
    if (!run_halted(task, run))
        machine_review_survey(&judge.device, record);
    if (!run_halted(task, run) && kind->intact)
        kind->intact(suite, run->error);
    if (run->error->status && findings_failed_at_run(&record->findings))
        retract_run_failures(record);
    Verdict verdict = survey_verdict(task, record, outcomes);
    judge_free(&judge);
    free(left_out);
    free(units);
    return verdict;
}

void unit_outcomes_free(UnitOutcomes *outcomes) {
    vec_each (outcome, outcomes) {
        finding_free(outcome->one_off_failure);
        struct_clear(&UNIT_TESTS_TYPE, &outcome->tests);
    }
    vec_free(outcomes);
}
