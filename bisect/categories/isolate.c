/* One keep-going build says which categories fail alone. Only the rest go to the search for sets
 * that fail together, and only where the suite can be tried as a whole. */
#include "bisect/categories/isolate.h"

#include "base/quantity.h"
#include "base/str.h"
#include "bisect/categories/case_summary.h"
#include "bisect/categories/combined_search.h"
#include "bisect/categories/common_failure.h"
#include "bisect/probe/describe.h"
#include "bisect/probe/selection.h"
#include "bisect/result/blame.h"

typedef struct {
    Run *run;
    const SuiteSettings *settings;
    Suite *suite;
    Result *result;
    bool running;
    bool cannot_combine; /* so the answer is unverified, and yet as good as it can be */
    Result *last;        /* of the run before this one, or NULL */
    Bitset *tried, *preferred, *exclude;
    Bitset *passed; /* it may stay in: it passed, was skipped, or only needs cases set aside */
    Bitset *skipped;
    Bitset *left_out;
    Bitset *others; /* not excluded, but outside --only */
} Isolation;

static Bitset *units_named(const Suite *suite, const StrList *names) {
    Bitset *units = bitset_new(suite->units.count);
    for (size_t i = 0; names && i < names->count; i++)
        if (suite_find_unit(suite, names->items[i]) != NO_UNIT)
            bitset_add(units, suite_find_unit(suite, names->items[i]));
    return units;
}

static Bitset *likely_failures(const Isolation *isolation) {
    const Result *last = isolation->last;
    Bitset *units = units_named(isolation->suite, last ? &last->exclude : NULL);
    bitset_unite(units, isolation->preferred);
    return units;
}

static void note_one_off_failure(Result *result, Category *category, const Finding *finding) {
    category->flaky = struct_copy(&FLAKE_RATE_TYPE, finding->flaky);
    result_add_note(result,
                    "%s failed once beside other jobs (%s, see %s), and never alone, so it is not "
                    "excluded. If tests cannot share the device, give --test-jobs 1.",
                    category->name, finding->class, finding->log);
}

/* Moves the lists out of `tests`. */
static void take_tests(Result *result, Category *category, UnitTests *tests) {
    category->framework = str_dup(tests->framework);
    strlist_add_all(&category->runs, &tests->runs);
    category->passed_cases = tests->passed_cases;
    tests->passed_cases = (StrList){0};
    vec_each_pointer (test, &tests->cases)
        vec_push(&result->cases, test);
    vec_free(&tests->cases);
    vec_each (name, &tests->not_started)
        strlist_take(&result->not_started, case_path(category->name, *name));
}

static void take_outcome(Isolation *isolation, size_t unit, UnitOutcome *outcome) {
    Category *category = isolation->result->categories.items[unit];
    bool failed = outcome->outcome == OUTCOME_FAIL;
    category->confined = failed && !outcome->tests.unconfined && outcome->tests.cases.count;
    bool stays = !failed || (category->confined && isolation->run->probe->known_cases);
    bitset_add(stays ? isolation->passed : isolation->exclude, unit);
    if (outcome->outcome == OUTCOME_UNKNOWN)
        bitset_add(isolation->skipped, unit);
    category->build_seconds = outcome->build_seconds;
    category->build_timed = true;
    category->test_timed = isolation->running;
    if (isolation->running)
        category->test_seconds = outcome->test_seconds;
    if (outcome->one_off_failure)
        note_one_off_failure(isolation->result, category, outcome->one_off_failure);
    if (outcome->tests.device && !isolation->suite->devices.count)
        strlist_add(&isolation->suite->devices, outcome->tests.device);
    take_tests(isolation->result, category, &outcome->tests);
}

static void survey(Task *task, Isolation *isolation) {
    Run *run = isolation->run;
    Result *result = isolation->result;
    bool builds = isolation->suite->spec.kind->builds;
    Bitset *hurried = likely_failures(isolation);
    SurveyPlan plan = {isolation->tried,
                       .hurried = hurried,
                       .left_out = isolation->left_out,
                       .doubted = isolation->preferred,
                       .run = isolation->running,
                       .passes = 1};
    if (run->probe->flaky && plan.run) {
        plan.passes = probe_passes_needed(run);
        result->confidence = run->probe->confidence;
    }
    progress_phase(run->progress, "%s %s",
                   !builds    ? "running"
                   : plan.run ? "building and running"
                              : "building",
                   counted(bitset_count(plan.units), "category").text);
    UnitOutcomes outcomes;
    Digest key = probe_key(run, isolation->suite, "survey", plan.run);
    Verdict verdict = probe_survey(task, run, isolation->suite, &plan, key.hex, &outcomes);
    findings_move(&result->findings, &verdict.findings);
    for (size_t unit = 0; unit < outcomes.count; unit++)
        if (outcomes.items[unit].tried)
            take_outcome(isolation, unit, &outcomes.items[unit]);
    result->verified = bitset_count(isolation->passed) + bitset_count(isolation->exclude) ==
                       bitset_count(plan.units);
    result->minimal = result->verified ? MINIMAL_SMALLEST : MINIMAL_UNPROVEN;
    unit_outcomes_free(&outcomes);
    verdict_free(&verdict);
    free(hurried);
}

static void search_together(Task *task, Isolation *isolation, const Bitset *units) {
    CombinedRequest request = {units, isolation->preferred, isolation->running};
    Bitset *exclude =
        combined_search(task, isolation->run, isolation->suite, &request, isolation->result);
    if (exclude)
        bitset_unite(isolation->exclude, exclude);
    if (exclude && isolation->result->verified && units != isolation->passed) {
        bitset_assign(isolation->passed, units);
        bitset_subtract(isolation->passed, exclude);
    }
    free(exclude);
}

static void run_bare_command(Task *task, Isolation *isolation) {
    Verdict verdict = probe_together(task, isolation->run, isolation->suite, NULL, true);
    vec_each_pointer (finding, &verdict.findings)
        strlist_free(&finding->categories);
    findings_move(&isolation->result->findings, &verdict.findings);
    isolation->result->verified = verdict.outcome == OUTCOME_PASS;
    if (verdict.outcome == OUTCOME_FAIL || verdict.outcome == OUTCOME_UNKNOWN)
        result_set_inconclusive(
            isolation->result,
            "the command does not pass; name what it can leave out with --units");
    verdict_free(&verdict);
}

static bool shared_code_fails(const Result *result) {
    vec_each_pointer (finding, &result->findings)
        if (!finding->categories.count)
            return true;
    return false;
}

/* Without objects to choose from, the program links with every category or not at all. */
static void link_whole(Task *task, Isolation *isolation) {
    Suite *suite = isolation->suite;
    if (bitset_count(isolation->passed) < suite->units.count) {
        isolation->cannot_combine = isolation->result->verified;
        isolation->result->verified = false;
        result_add_note(isolation->result,
                        "%s takes no category's objects, so it cannot be linked without some, and "
                        "was not tried.",
                        suite->indivisible);
        return;
    }
    Bitset *none = bitset_new(suite->units.count);
    StrList targets = {0};
    strlist_add(&targets, suite->indivisible);
    Verdict verdict = probe_survey(task, isolation->run, suite,
                                   &(SurveyPlan){none, .targets = &targets}, NULL, NULL);
    findings_move(&isolation->result->findings, &verdict.findings);
    isolation->result->verified = verdict.outcome == OUTCOME_PASS;
    if (verdict.outcome == OUTCOME_FAIL)
        result_set_inconclusive(isolation->result,
                                "%s fails, and takes no category's objects that could be left out",
                                suite->indivisible);
    verdict_free(&verdict);
    strlist_free(&targets);
    free(none);
}

static void probe_all(Task *task, Isolation *isolation) {
    Suite *suite = isolation->suite;
    if (!suite->spec.kind->survey) {
        if (suite->spec.units_file)
            search_together(task, isolation, isolation->tried);
        else
            run_bare_command(task, isolation);
        return;
    }
    survey(task, isolation);
    if (suite->indivisible && isolation->settings->shard_count <= 1 &&
        !run_halted(task, isolation->run))
        link_whole(task, isolation);
    if (!suite->combined || !bitset_count(isolation->passed))
        return;
    isolation->result->verified = false;
    if (run_halted(task, isolation->run) || shared_code_fails(isolation->result) ||
        isolation->settings->shard_count > 1)
        return;
    if (isolation->run->probe->known_cases)
        suite->set_aside =
            cases_to_set_aside(isolation->result, isolation->run->probe->known_cases);
    search_together(task, isolation, isolation->passed);
    strlist_free(&suite->set_aside);
}

static void set_statuses(const Isolation *isolation) {
    const Suite *suite = isolation->suite;
    Bitset *alone = bitset_new(suite->units.count), *among = bitset_new(suite->units.count);
    vec_each_pointer (finding, &isolation->result->findings) {
        Bitset *units = units_named(suite, &finding->categories);
        bitset_unite(finding->categories.count == 1 ? alone : among, units);
        free(units);
    }
    for (size_t unit = 0; unit < suite->units.count; unit++) {
        bool conflicts = bitset_has(among, unit) || bitset_has(isolation->exclude, unit);
        isolation->result->categories.items[unit]->status =
            bitset_has(alone, unit)                ? CATEGORY_FAILED
            : conflicts                            ? CATEGORY_CONFLICTS
            : bitset_has(isolation->skipped, unit) ? CATEGORY_SKIPPED
            : bitset_has(isolation->passed, unit)  ? CATEGORY_PASSED
                                                   : CATEGORY_UNTRIED;
    }
    free(alone);
    free(among);
}

/* A toolchain under which some cases pass can be lived with, by setting the others aside. */
static bool some_cases_stay_in(const Isolation *isolation) {
    vec_each_pointer (category, &isolation->result->categories)
        if (isolation->run->probe->known_cases && category->confined &&
            category->passed_cases.count)
            return true;
    return false;
}

static void conclude(Task *task, Isolation *isolation) {
    Result *result = isolation->result;
    Run *run = isolation->run;
    strlist_free(&result->exclude);
    result->exclude = suite_unit_names(isolation->suite, isolation->exclude);
    set_statuses(isolation);
    if ((result->exclude.count || result->findings.count) && result->status != RESULT_INCONCLUSIVE)
        result->status = RESULT_ISOLATED;
    vec_each_pointer (finding, &result->findings)
        strlist_free(&finding->mentions);
    if (run->error->status)
        blame_nobody(result, run->error->message);
    else if (shared_code_fails(result))
        blame_nobody(result, "code that all categories share fails, so none of them is to blame");
    else if (task_cancelled(task))
        result_set_inconclusive(result, "it was cut short");
    else if (!isolation->settings->shard_count && !some_cases_stay_in(isolation))
        common_failure_review(task, run, isolation->suite, isolation->others, result);
    if (!result->verified && !isolation->settings->shard_count && !isolation->cannot_combine)
        result_set_inconclusive(result, "not every category could be judged");
}

/* Where each unit is one case, the expectations may say not to start it. */
static void hold_back_units(Isolation *isolation) {
    const KnownCases *known = isolation->run->probe->known_cases;
    for (size_t unit = 0; unit < isolation->suite->units.count; unit++) {
        const char *name = isolation->suite->units.items[unit].name;
        if (bitset_has(isolation->tried, unit) &&
            known_case_is_held_back(known, known_case_find(known, NULL, name))) {
            bitset_remove(isolation->tried, unit);
            strlist_add(&isolation->result->not_started, name);
        }
    }
}

static void describe_run(Isolation *isolation) {
    Result *result = isolation->result;
    describe_suite(result, isolation->run, isolation->settings, isolation->suite);
    result->ran = optional_flag(isolation->running);
    result->cases_listed = true;
    strlist_add_all(&result->only, &isolation->settings->only);
    if (isolation->settings->shard_count)
        describe_shard(result, isolation->run, isolation->settings, isolation->suite);
}

static void describe_cases(const Isolation *isolation) {
    const KnownCases *known = isolation->run->probe->known_cases;
    if (isolation->last)
        cases_mark_old_skips(isolation->result, isolation->last);
    if (known) {
        cases_compare(isolation->result, known);
        cases_write_filters(isolation->result, known);
    }
}

static Isolation isolation_new(Run *run, Suite *suite, const IsolateRequest *request,
                               const Bitset *selected) {
    size_t count = suite->units.count;
    Isolation isolation = {run,
                           request->settings,
                           suite,
                           result_new(run->settings->command),
                           .running = run->probe->run || !suite->spec.kind->builds,
                           .last = result_read_last(run->state, NULL, &(Error){0}),
                           .tried = bitset_copy(selected),
                           .preferred = units_named(suite, request->preferred),
                           .exclude = bitset_new(count),
                           .passed = bitset_new(count),
                           .skipped = bitset_new(count),
                           .left_out = units_named(suite, request->left_out),
                           .others = bitset_full(count)};
    bitset_subtract(isolation.tried, isolation.left_out);
    bitset_subtract(isolation.others, isolation.left_out);
    bitset_subtract(isolation.others, selected);
    return isolation;
}

static void isolation_free(Isolation *isolation) {
    Bitset *sets[] = {isolation->tried,   isolation->preferred, isolation->exclude,
                      isolation->passed,  isolation->skipped,   isolation->others,
                      isolation->left_out};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        free(sets[i]);
    result_free(isolation->last);
}

Result *isolate_suite(Task *task, Run *run, Suite *suite, const IsolateRequest *request) {
    const SuiteSettings *settings = request->settings;
    Bitset *selected =
        selection_check_suite(suite, run->error) ? selection_of(suite, settings, run->error) : NULL;
    if (!selected)
        return NULL;
    ProbeSettings probe = *run->probe;
    probe.known_cases = request->known;
    Run informed = *run;
    informed.probe = &probe;
    Isolation isolation = isolation_new(&informed, suite, request, selected);
    describe_run(&isolation);
    if (units_are_cases(isolation.result))
        hold_back_units(&isolation);
    probe_all(task, &isolation);
    describe_environment(task, isolation.result, suite, isolation.running);
    conclude(task, &isolation);
    describe_cases(&isolation);
    if (settings->shard_count)
        describe_only(isolation.result, selected);
    isolation_free(&isolation);
    free(selected);
    return isolation.result;
}

Result *isolate(Task *task, Run *run, const SuiteSpec *spec, const IsolateRequest *request) {
    Verdict verdict;
    if (spec->kind->builds)
        progress_phase(run->progress, "configuring %s", spec->build ? spec->build : spec->source);
    Suite *suite = probe_open(task, run, spec, &verdict);
    Result *result =
        suite ? isolate_suite(task, run, suite, request) : describe_unopened(run, &verdict);
    verdict_free(&verdict);
    suite_free(suite);
    return result;
}
