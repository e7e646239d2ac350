/* A survey tries each unit alone, in one keep-going build. It skips the units that an unfinished
 * run has judged, and gives every other unit's verdict to the journal as soon as it is known. */
#include "bisect/probe/judge.h"
#include "bisect/probe/machine_faults.h"

static bool failed_at_run(const Findings *findings) {
    return findings->count && findings_first(findings)->stage == STAGE_RUN;
}

/* Nobody is blamed on an old failure whose inputs cannot be seen: people stop a run to mend just
 * such things. After a spent budget a hang stands, since seeing it again could spend every night.
 */
static bool must_be_seen_again(const Run *run, const UnitRecord *unit) {
    if (run->follows_budget && finding_is(findings_first(&unit->findings), "timeout"))
        return false;
    return unit->headers_unknown || failed_at_run(&unit->findings);
}

static bool is_doubted_pass(const SurveyPlan *plan, const UnitRecord *own, size_t unit) {
    return plan->run && plan->doubted && bitset_has(plan->doubted, unit) && !own->findings.count;
}

/* Removes from `units` those that need not be tried again. Those of them that failed are added to
 * `left_out`. */
static void skip_judged_units(ProbeRecord *record, const SurveyPlan *plan, Bitset *units,
                              Bitset *left_out) {
    size_t before = bitset_count(units);
    record_recall_units(record, units);
    for (size_t unit = 0; unit < units->size; unit++) {
        UnitRecord *own = &record->units[unit];
        if (must_be_seen_again(record->run, own) || is_doubted_pass(plan, own, unit))
            unit_record_clear(own);
        if (own->finished)
            bitset_remove(units, unit);
        if (own->findings.count)
            bitset_add(left_out, unit);
    }
    if (before > bitset_count(units))
        progress_note(record->run->progress,
                      "resuming: %zu of %zu are judged already (--fresh starts over)",
                      before - bitset_count(units), before);
}

static void add_old_passes(const ProbeRecord *record, bool only_quickest, Bitset *units) {
    const UnitRecord *quickest = NULL;
    for (size_t unit = 0; unit < units->size; unit++) {
        const UnitRecord *own = &record->units[unit];
        if (!own->recalled || own->findings.count ||
            (only_quickest && quickest && quickest->test_seconds <= own->test_seconds))
            continue;
        if (only_quickest)
            bitset_clear(units);
        bitset_add(units, unit);
        quickest = own;
    }
}

static bool any_new_test_failure(const ProbeRecord *record) {
    for (size_t unit = 0; unit < record->suite->units.count; unit++)
        if (!record->units[unit].recalled && failed_at_run(&record->units[unit].findings))
            return true;
    return false;
}

/* A failure from before any test passed may have been the machine's, and be over by now. A pass in
 * the journal says nothing of today's machine, so the quickest is repeated, and if that fails, all.
 * Puts the units to try again in `units`, and returns whether there are any. */
static bool reopen_doubtful(Judge *judge, bool first_round, Bitset *units) {
    ProbeRecord *record = &judge->record;
    bitset_clear(units);
    if (device_has_passed_a_test(&judge->device)) {
        for (size_t unit = 0; unit < units->size; unit++)
            if (record->units[unit].provisional)
                bitset_add(units, unit);
    } else if (any_new_test_failure(record)) {
        add_old_passes(record, first_round, units);
    }
    bitset_each (unit, units)
        unit_record_clear(&record->units[unit]);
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
    Bitset *left_out = plan->left_out ? bitset_copy(plan->left_out) : bitset_new(units->size);
    rest.units = units;
    rest.left_out = left_out;
    Judge judge = {.record = {run, suite, search,
                              .units = mem_alloc(suite->units.count + 1, sizeof(UnitRecord))},
                   .reruns.policy = doubt_policy(run, plan->passes)};
    ProbeRecord *record = &judge.record;
    Observer observer = judge_observer(&judge);
    skip_judged_units(record, plan, units, left_out);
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
    if (run->error->status && failed_at_run(&record->findings))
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
