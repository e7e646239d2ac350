#include "bisect/probe/probe.h"

#include "base/file.h"
#include "base/str.h"
#include "bisect/probe/judge.h"
#include "build/process/environment.h"

Suite *probe_open(Task *task, Run *run, const SuiteSpec *spec, Verdict *verdict) {
    Suite *suite = suite_new(spec);
    Judge judge = {.run = run, .suite = suite};
    Observer observer = judge_observer(&judge);
    Error error = {0};
    if (folder_make(spec->work, &error))
        spec->kind->prepare(task, suite, &observer, &error);
    if (error.status && !task_cancelled(task)) /* a cancelled query fails too, and is no fault */
        error_set(error.status, run->error, "%s", error.message);
    *verdict = judge_verdict(task, &judge);
    judge_free(&judge);
    if (verdict->outcome == OUTCOME_PASS && suite->ready)
        return suite;
    suite_free(suite);
    return NULL;
}

static Digester start_key(const Run *run, const Suite *suite, const char *purpose) {
    const Options *options = run->options;
    const double limits[] = {suite->spec.step_timeout, suite->spec.test_timeout,
                             options->max_test_time, options->max_build_time, options->confidence};
    Digester digester = digester_new();
    digester_add(&digester, purpose);
    digester_add(&digester, rules_digest(run->rules).hex);
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        digester_add_number(&digester, (long long)(limits[i] * 1e6));
    digester_add_number(&digester, options->flaky + 2 * options->all_errors);
    return digester;
}

Digest probe_rules_key(const Run *run, const Suite *suite, const char *purpose) {
    Digester digester = start_key(run, suite, purpose);
    return digester_finish(&digester);
}

Digest probe_key(const Run *run, const Suite *suite, const char *purpose, bool run_it) {
    Digester digester = start_key(run, suite, purpose);
    digester_add(&digester, suite->inputs.hex);
    if (run_it) {
        StrList given = suite_run_env(suite), variables = environment_recorded(&given);
        digester_add_list(&digester, &variables);
        digester_add_list(&digester, &suite->spec.test_arguments);
        digester_add(&digester, suite->runtime.hex);
        strlist_free(&variables);
        strlist_free(&given);
    }
    return digester_finish(&digester);
}

static void forget_unit(UnitRecord *record) {
    cJSON_Delete(record->findings);
    cJSON_Delete(record->stumble);
    *record = (UnitRecord){0};
}

/* To see a hang again could spend each night's budget on it. */
static bool fails_in_short_run(const UnitRecord *record) {
    const cJSON *cause = json_first(record->findings);
    return str_equal(json_text(cause, "stage"), "run") &&
           !str_equal(json_text(cause, "class"), "timeout");
}

/* Takes what an unfinished run found out of `units`. A later entry replaces an earlier one. */
static void recall_units(Judge *judge, Bitset *units) {
    json_each (entry, judge->search ? journal_entries(judge->run->journal, judge->search) : NULL) {
        size_t unit = suite_find_unit(judge->suite, json_text_or(entry, "question", ""));
        if (unit == NO_UNIT || !bitset_has(units, unit))
            continue;
        UnitRecord *record = &judge->units[unit];
        Verdict verdict = verdict_from_json(json_get(entry, "verdict"));
        cJSON_Delete(record->findings);
        cJSON_Delete(record->stumble);
        *record = (UnitRecord){verdict.findings, json_number(verdict.details, "build_seconds", 0),
                               json_number(verdict.details, "test_seconds", 0),
                               json_copy(json_get(verdict.details, "stumble")),
                               .finished = verdict.outcome != OUTCOME_UNKNOWN};
        cJSON_Delete(verdict.details);
    }
    size_t before = bitset_count(units);
    for (size_t unit = 0; unit < units->size; unit++)
        if (judge->run->follows_budget && fails_in_short_run(&judge->units[unit]))
            forget_unit(&judge->units[unit]);
        else if (judge->units[unit].finished)
            bitset_remove(units, unit);
    if (before > bitset_count(units))
        progress_note(judge->run->progress,
                      "resuming: %zu of %zu are judged already (--fresh starts over)",
                      before - bitset_count(units), before);
}

/* A device error from before any test passed may have been the machine's, and over by now. */
static bool reopen_provisional(Judge *judge, Bitset *units) {
    bitset_clear(units);
    for (size_t unit = 0; unit < units->size && judge->canaries[CANARY_FIRST].script; unit++)
        if (judge->units[unit].provisional) {
            forget_unit(&judge->units[unit]);
            bitset_add(units, unit);
        }
    return bitset_count(units) > 0;
}

/* On a machine that turned out broken, failed tests look like any others. */
static void retract_run_failures(Judge *judge) {
    for (size_t unit = 0; unit < judge->suite->units.count; unit++) {
        UnitRecord *record = &judge->units[unit];
        if (!str_equal(json_text(json_first(record->findings), "stage"), "run"))
            continue;
        forget_unit(record);
        judge_record_unit(judge, unit);
    }
}

static void add_units(Verdict *verdict, const Judge *judge) {
    verdict->details = json_object();
    for (size_t unit = 0; unit < judge->suite->units.count; unit++) {
        const UnitRecord *record = &judge->units[unit];
        if (!record->finished && !record->findings)
            continue;
        Verdict own = judge_unit_verdict(record);
        cJSON_AddItemToObject(verdict->details, judge->suite->units.items[unit].name, own.details);
        if (own.findings && !verdict->findings)
            verdict->findings = json_array();
        for (cJSON *finding; (finding = cJSON_DetachItemFromArray(own.findings, 0));)
            json_push(verdict->findings, finding);
        cJSON_Delete(own.findings);
    }
    if (verdict->outcome == OUTCOME_PASS && verdict->findings)
        verdict->outcome = OUTCOME_FAIL;
}

Verdict probe_survey(Task *task, Run *run, Suite *suite, const SurveyPlan *plan,
                     const char *search) {
    Bitset *units = bitset_copy(plan->units);
    SurveyPlan rest = *plan;
    rest.units = units;
    Judge judge = {run, suite, &rest, search,
                   .units = mem_alloc(suite->units.count + 1, sizeof(UnitRecord))};
    Observer observer = judge_observer(&judge);
    recall_units(&judge, units);
    if (bitset_count(units) || !bitset_count(plan->units))
        suite->spec.kind->survey(task, suite, &rest, &observer, run->error);
    if (!run_halted(task, run) && !judge.findings && reopen_provisional(&judge, units))
        suite->spec.kind->survey(task, suite, &rest, &observer, run->error);
    if (!run_halted(task, run) && suite->spec.kind->intact)
        suite->spec.kind->intact(suite, run->error);
    if (run->error->status && str_equal(json_text(json_first(judge.findings), "stage"), "run"))
        retract_run_failures(&judge);
    Verdict verdict = judge_verdict(task, &judge);
    add_units(&verdict, &judge);
    judge_free(&judge);
    free(units);
    return verdict;
}

Verdict probe_together(Task *task, Run *run, Suite *suite, const Bitset *units, bool run_it) {
    Judge judge = {.run = run, .suite = suite};
    Observer observer = judge_observer(&judge);
    suite->spec.kind->together(task, suite, units, run_it, &observer, run->error);
    Verdict verdict = judge_verdict(task, &judge);
    judge_free(&judge);
    return verdict;
}

Verdict probe_with(Task *task, Run *run, Suite *suite, ProbeBody *body, void *argument) {
    Judge judge = {.run = run, .suite = suite, .names_case = true};
    Observer observer = judge_observer(&judge);
    body(task, &(Probing){suite, &observer, run->error}, argument);
    Verdict verdict = judge_verdict(task, &judge);
    judge_free(&judge);
    return verdict;
}

/* Enough to catch, with the given confidence, a failure that shows three times in ten. */
unsigned probe_passes_needed(const Run *run) {
    static const double RAREST_FLAKE = 0.3;
    return (unsigned)ceil(log(1 - run->options->confidence) / log(1 - RAREST_FLAKE));
}
