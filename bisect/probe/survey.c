/* A survey tries each unit alone, in one keep-going build. It skips the units that an unfinished
 * run has judged, and gives every other unit's verdict to the journal as soon as it is known. */
#include "bisect/probe/judge.h"
#include "bisect/probe/machine_faults.h"

static bool failed_at_run(const Findings *findings) {
    return findings->count && findings_first(findings)->stage == STAGE_RUN;
}

/* Removes from `units` those that need not be tried again. After a spent budget, a failed test is
 * run again unless it hung, since seeing that again could spend each night's budget. */
static void skip_judged_units(ProbeRecord *record, Bitset *units) {
    size_t before = bitset_count(units);
    record_recall_units(record, units);
    for (size_t unit = 0; unit < units->size; unit++) {
        UnitRecord *own = &record->units[unit];
        if (record->run->follows_budget && failed_at_run(&own->findings) &&
            !finding_is(findings_first(&own->findings), "timeout"))
            unit_record_clear(own);
        else if (own->finished)
            bitset_remove(units, unit);
    }
    if (before > bitset_count(units))
        progress_note(record->run->progress,
                      "resuming: %zu of %zu are judged already (--fresh starts over)",
                      before - bitset_count(units), before);
}

/* A failure from before any test passed may have been the machine's, and be over by now. Puts
 * those units in `units`, and returns whether there are any. */
static bool reopen_provisional(Judge *judge, Bitset *units) {
    bitset_clear(units);
    for (size_t unit = 0; unit < units->size && device_has_passed_a_test(&judge->device); unit++)
        if (judge->record.units[unit].provisional) {
            unit_record_clear(&judge->record.units[unit]);
            bitset_add(units, unit);
        }
    return bitset_count(units) > 0;
}

/* Once the machine has turned out to be broken, none of the failed tests can be trusted. */
static void retract_run_failures(ProbeRecord *record) {
    for (size_t unit = 0; unit < record->suite->units.count; unit++)
        if (failed_at_run(&record->units[unit].findings)) {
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
    rest.units = units;
    Judge judge = {.record = {run, suite, search,
                              .units = mem_alloc(suite->units.count + 1, sizeof(UnitRecord))},
                   .reruns.policy = doubt_policy(run, plan->passes)};
    ProbeRecord *record = &judge.record;
    Observer observer = judge_observer(&judge);
    skip_judged_units(record, units);
    if (bitset_count(units) || !bitset_count(plan->units))
        kind->survey(task, suite, &rest, &observer, run->error);
    if (!run_halted(task, run) && !record->findings.count && reopen_provisional(&judge, units))
        kind->survey(task, suite, &rest, &observer, run->error);
    if (!run_halted(task, run))
        machine_review_survey(&judge.device, record);
    if (!run_halted(task, run) && kind->intact)
        kind->intact(suite, run->error);
    if (run->error->status && failed_at_run(&record->findings))
        retract_run_failures(record);
    Verdict verdict = survey_verdict(task, record, outcomes);
    judge_free(&judge);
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
