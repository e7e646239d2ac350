/* One keep-going build says which categories fail alone. Only the rest go to the search for sets
 * that fail together, and only where the suite can be tried as a whole. */
#include "bisect/categories/isolate.h"

#include "base/quantity.h"
#include "base/str.h"
#include "bisect/categories/combined_search.h"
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
    Bitset *tried, *preferred, *passed, *exclude;
} Isolation;

static Bitset *units_named(const Suite *suite, const StrList *names) {
    Bitset *units = bitset_new(suite->units.count);
    for (size_t i = 0; names && i < names->count; i++)
        if (suite_find_unit(suite, names->items[i]) != NO_UNIT)
            bitset_add(units, suite_find_unit(suite, names->items[i]));
    return units;
}

static Bitset *likely_failures(const Isolation *isolation) {
    Result *last = result_read_last(isolation->run->state, NULL, &(Error){0});
    Bitset *units = units_named(isolation->suite, last ? &last->exclude : NULL);
    bitset_unite(units, isolation->preferred);
    result_free(last);
    return units;
}

static void note_one_off_failure(Result *result, Category *category, const Finding *finding) {
    category->flaky = struct_copy(&FLAKE_RATE_TYPE, finding->flaky);
    result_add_note(result,
                    "%s is flaky: it failed 1 run in %zu (%s, see %s). That never came again, so "
                    "it is not excluded; --flaky would exclude it.",
                    category->name, finding->flaky ? finding->flaky->runs : 0, finding->class,
                    finding->log);
}

static void take_outcomes(Isolation *isolation, const UnitOutcomes *outcomes) {
    for (size_t unit = 0; unit < outcomes->count; unit++) {
        const UnitOutcome *outcome = &outcomes->items[unit];
        Category *category = isolation->result->categories.items[unit];
        if (!outcome->tried)
            continue;
        bitset_add(outcome->outcome == OUTCOME_PASS ? isolation->passed : isolation->exclude, unit);
        category->build_seconds = outcome->build_seconds;
        category->build_timed = true;
        category->test_timed = isolation->running;
        if (isolation->running)
            category->test_seconds = outcome->test_seconds;
        if (outcome->one_off_failure)
            note_one_off_failure(isolation->result, category, outcome->one_off_failure);
    }
}

static void survey(Task *task, Isolation *isolation) {
    Run *run = isolation->run;
    Result *result = isolation->result;
    bool builds = isolation->suite->spec.kind->builds;
    Bitset *hurried = likely_failures(isolation);
    SurveyPlan plan = {isolation->tried, .hurried = hurried, .run = isolation->running,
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
    take_outcomes(isolation, &outcomes);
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
    const Suite *suite = isolation->suite;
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
    if (!run_halted(task, isolation->run) && !shared_code_fails(isolation->result) &&
        isolation->settings->shard_count <= 1)
        search_together(task, isolation, isolation->passed);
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
            bitset_has(alone, unit)               ? CATEGORY_FAILED
            : conflicts                           ? CATEGORY_CONFLICTS
            : bitset_has(isolation->passed, unit) ? CATEGORY_PASSED
                                                  : CATEGORY_UNTRIED;
    }
    free(alone);
    free(among);
}

static void conclude(const Task *task, Isolation *isolation) {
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
    else if (!isolation->settings->shard_count)
        blame_review(result);
    if (!result->verified && !isolation->settings->shard_count && !isolation->cannot_combine)
        result_set_inconclusive(result, "not every category could be judged");
}

Result *isolate_suite(Task *task, Run *run, Suite *suite, const IsolateRequest *request) {
    const SuiteSettings *settings = request->settings;
    Bitset *selected =
        selection_check_suite(suite, run->error) ? selection_of(suite, settings, run->error) : NULL;
    if (!selected)
        return NULL;
    Bitset *left_out = units_named(suite, request->left_out);
    Isolation isolation = {run,
                           settings,
                           suite,
                           result_new(run->settings->command),
                           .running = run->probe->run || !suite->spec.kind->builds,
                           .tried = bitset_copy(selected),
                           .preferred = units_named(suite, request->preferred),
                           .passed = bitset_new(suite->units.count),
                           .exclude = bitset_new(suite->units.count)};
    bitset_subtract(isolation.tried, left_out);
    describe_suite(isolation.result, run, settings, suite);
    isolation.result->ran = optional_flag(isolation.running);
    isolation.result->cases_listed = true;
    strlist_add_all(&isolation.result->only, &settings->only);
    if (settings->shard_count)
        describe_shard(isolation.result, run, settings, suite);
    probe_all(task, &isolation);
    describe_environment(task, isolation.result, suite, isolation.running);
    conclude(task, &isolation);
    if (settings->shard_count)
        describe_only(isolation.result, selected);
    Bitset *sets[] = {selected,         left_out,         isolation.tried, isolation.preferred,
                      isolation.passed, isolation.exclude};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        free(sets[i]);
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
