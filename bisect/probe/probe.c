/* The probes other than a survey, and the keys under which the journal holds verdicts. */
#include "bisect/probe/probe.h"

#include <math.h>

#include "base/file.h"
#include "bisect/engine/costs.h"
#include "bisect/probe/judge.h"
#include "bisect/probe/known_cases.h"
#include "build/process/environment.h"

static Verdict finish(const Task *task, Judge *judge) {
    Verdict verdict = record_verdict(task, &judge->record);
    judge_free(judge);
    return verdict;
}

static bool read_test_list(Suite *suite, Error *error) {
    StrList env = suite_run_env(suite);
    bool read = !suite->spec.test_list ||
                test_list_read(suite->spec.test_list, &env, &suite->test_list, error);
    strlist_free(&env);
    return read;
}

Suite *probe_open(Task *task, Run *run, const SuiteSpec *spec, Verdict *verdict) {
    Suite *suite = suite_new(spec);
    Judge judge = {.record = {.run = run, .suite = suite}};
    Observer observer = judge_observer(&judge);
    Error error = {0};
    if (folder_make(spec->work, &error) && read_test_list(suite, &error))
        spec->kind->prepare(task, suite, &observer, &error);
    if (error.status && !task_cancelled(task)) /* a cancelled query fails too, and is no fault */
        error_set(error.status, run->error, "%s", error.message);
    *verdict = finish(task, &judge);
    costs_tell_suite(run, suite);
    secrets_add_all(run->secrets, &suite->secrets);
    if (verdict->outcome == OUTCOME_PASS && suite->ready)
        return suite;
    suite_free(suite);
    return NULL;
}

Verdict probe_together(Task *task, Run *run, Suite *suite, const Bitset *units, bool run_it) {
    Judge judge = {.record = {.run = run, .suite = suite}};
    Observer observer = judge_observer(&judge);
    suite->spec.kind->together(task, suite, units, run_it, &observer, run->error);
    return finish(task, &judge);
}

Verdict probe_with(Task *task, Run *run, Suite *suite, ProbeBody *body, void *argument) {
    Judge judge = {.record = {.run = run, .suite = suite}, .names_case = true};
    Observer observer = judge_observer(&judge);
    body(task, &(Probing){suite, &observer, run->error}, argument);
    return finish(task, &judge);
}

/* Enough to catch, with the given confidence, a failure that shows three times in ten. */
unsigned probe_passes_needed(const Run *run) {
    static const double RAREST_FLAKE = 0.3;
    return (unsigned)ceil(log(1 - run->probe->confidence) / log(1 - RAREST_FLAKE));
}

static KeyPart key_real(double number) {
    return key_number((long long)(number * 1e6));
}

/* Of what decides which cases run, and for how long. */
static Digest cases_digest(const Run *run, const Suite *suite) {
    Digester digester = {0};
    vec_each (line, &suite->test_list.runs)
        DIGEST_ADD(&digester, key_text(line->program), key_text(line->name));
    DIGEST_ADD(&digester, key_real(suite->spec.case_timeout), key_list(&suite->set_aside),
               key_text(known_cases_digest(run->probe->known_cases).hex));
    return digester_finish(&digester);
}

static Digest key_of(const Run *run, const Suite *suite, const char *purpose, bool with_inputs,
                     bool run_it) {
    const ProbeSettings *settings = run->probe;
    Digest rules = rules_digest(run->rules);
    Digest cases = cases_digest(run, suite);
    bool steers_cases =
        suite->spec.case_timeout > 0 || suite->spec.test_list || settings->known_cases;
    StrList given = suite_run_env(suite), variables = environment_recorded(&given);
    Digest key = DIGEST(
        key_text(purpose), key_text(rules.hex), key_real(suite->spec.step_timeout),
        key_real(suite->spec.test_timeout), key_real(settings->max_test_time),
        key_real(settings->max_build_time), key_real(settings->confidence),
        key_number(settings->flaky + 2 * settings->all_errors),
        key_if(with_inputs, key_text(suite->inputs.hex)),
        key_if(with_inputs && suite->generation, key_number((long long)suite->generation)),
        key_if(run_it, key_list(&variables)), key_if(run_it, key_list(&suite->spec.test_arguments)),
        key_if(run_it, key_text(suite->runtime.hex)),
        key_if(run_it && steers_cases, key_text(cases.hex)));
    strlist_free(&variables);
    strlist_free(&given);
    return key;
}

Digest probe_rules_key(const Run *run, const Suite *suite, const char *purpose) {
    return key_of(run, suite, purpose, false, false);
}

Digest probe_key(const Run *run, const Suite *suite, const char *purpose, bool run_it) {
    return key_of(run, suite, purpose, true, run_it);
}
