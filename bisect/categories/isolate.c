/* Attribute first: one keep-going build says which categories fail alone. Only what is left goes to
 * the set search, and only where the suite can be tried as a whole. */
#include "bisect/categories/isolate.h"

#include "base/quantity.h"
#include "base/str.h"
#include "bisect/categories/blame.h"
#include "bisect/categories/combined_search.h"
#include "bisect/probe/describe.h"
#include "bisect/result/result.h"

typedef struct {
    Run *run;
    Suite *suite;
    cJSON *result;
    bool running;
    bool untried_together; /* for want of a way, so that the answer is as good as it gets */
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
    cJSON *last = result_read_last(isolation->run->state, NULL, &(Error){0});
    StrList names = json_strings(json_get(last, "exclude"));
    Bitset *units = units_named(isolation->suite, &names);
    bitset_unite(units, isolation->preferred);
    strlist_free(&names);
    cJSON_Delete(last);
    return units;
}

static void note_stumble(cJSON *result, const char *name, const cJSON *finding) {
    result_add_note(
        result,
        "%s is flaky: it failed 1 run in %g (%s, see %s). That never came again, so it is "
        "not excluded; --flaky would exclude it.",
        name, json_number(json_get(finding, "flaky"), "runs", 0),
        json_text_or(finding, "class", ""), json_text_or(finding, "log", ""));
}

static void take_details(Isolation *isolation, const cJSON *all) {
    Map by_name = {0};
    json_each (details, all)
        map_put(&by_name, details->string, details);
    cJSON *entry = json_first(json_get(isolation->result, "categories"));
    for (size_t unit = 0; unit < isolation->suite->units.count; unit++, entry = entry->next) {
        const char *name = isolation->suite->units.items[unit].name;
        const cJSON *details = map_get(&by_name, name), *stumble = json_get(details, "stumble");
        if (!details)
            continue;
        bitset_add(str_equal(json_text(details, "outcome"), "pass") ? isolation->passed
                                                                    : isolation->exclude,
                   unit);
        json_set_number(entry, "build_seconds", json_number(details, "build_seconds", 0));
        if (isolation->running)
            json_set_number(entry, "test_seconds", json_number(details, "test_seconds", 0));
        if (stumble) {
            json_set(entry, "flaky", json_copy(json_get(stumble, "flaky")));
            note_stumble(isolation->result, name, stumble);
        }
    }
    map_free(&by_name, NULL);
}

static void survey(Task *task, Isolation *isolation) {
    Run *run = isolation->run;
    bool builds = isolation->suite->spec.kind->builds;
    Bitset *hurried = likely_failures(isolation);
    SurveyPlan plan = {isolation->tried, .hurried = hurried, .run = isolation->running,
                       .passes = 1};
    if (run->options->flaky && plan.run) {
        plan.passes = probe_passes_needed(run);
        json_set_number(isolation->result, "confidence", run->options->confidence);
    }
    progress_phase(run->progress, "%s %s",
                   !builds    ? "running"
                   : plan.run ? "building and running"
                              : "building",
                   counted(bitset_count(plan.units), "category").text);
    Verdict verdict = probe_survey(task, run, isolation->suite, &plan,
                                   probe_key(run, isolation->suite, "survey", plan.run).hex);
    if (verdict.findings)
        json_set(isolation->result, "findings", json_copy(verdict.findings));
    take_details(isolation, verdict.details);
    json_set_flag(isolation->result, "verified",
                  bitset_count(isolation->passed) + bitset_count(isolation->exclude) ==
                      bitset_count(plan.units));
    json_set_text(isolation->result, "minimal",
                  json_flag(isolation->result, "verified") ? "smallest" : "unproven");
    verdict_free(&verdict);
    free(hurried);
}

static void search_together(Task *task, Isolation *isolation, const Bitset *units) {
    TogetherRequest request = {units, isolation->preferred, isolation->running};
    Bitset *exclude =
        together_search(task, isolation->run, isolation->suite, &request, isolation->result);
    if (exclude)
        bitset_unite(isolation->exclude, exclude);
    if (exclude && json_flag(isolation->result, "verified") && units != isolation->passed) {
        bitset_assign(isolation->passed, units);
        bitset_subtract(isolation->passed, exclude);
    }
    free(exclude);
}

static void run_bare_command(Task *task, Isolation *isolation) {
    Verdict verdict = probe_together(task, isolation->run, isolation->suite, NULL, true);
    json_each (finding, verdict.findings)
        json_set(json_push(json_array_at(isolation->result, "findings"), json_copy(finding)),
                 "categories", json_array());
    json_set_flag(isolation->result, "verified", verdict.outcome == OUTCOME_PASS);
    if (verdict.outcome == OUTCOME_FAIL || verdict.outcome == OUTCOME_UNKNOWN)
        result_set_inconclusive(
            isolation->result,
            "the command does not pass; name what it can leave out with --units");
    verdict_free(&verdict);
}

static bool has_blameless_finding(const cJSON *result) {
    json_each (finding, json_get(result, "findings"))
        if (!json_first(json_get(finding, "categories")))
            return true;
    return false;
}

/* Without objects to choose from, the program links with every category or not at all. */
static void link_whole(Task *task, Isolation *isolation) {
    Suite *suite = isolation->suite;
    if (bitset_count(isolation->passed) < suite->units.count) {
        isolation->untried_together = json_flag(isolation->result, "verified");
        json_set_flag(isolation->result, "verified", false);
        result_add_note(isolation->result,
                        "%s takes no category's objects, so it cannot be linked without some, and "
                        "was not tried.",
                        suite->indivisible);
        return;
    }
    Bitset *none = bitset_new(suite->units.count);
    StrList targets = {0};
    strlist_add(&targets, suite->indivisible);
    Verdict verdict =
        probe_survey(task, isolation->run, suite, &(SurveyPlan){none, .targets = &targets}, NULL);
    json_each (finding, verdict.findings)
        json_push(json_array_at(isolation->result, "findings"), json_copy(finding));
    json_set_flag(isolation->result, "verified", verdict.outcome == OUTCOME_PASS);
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
    if (suite->indivisible && isolation->run->options->shard_count <= 1 &&
        !run_halted(task, isolation->run))
        link_whole(task, isolation);
    if (!suite->combined || !bitset_count(isolation->passed))
        return;
    json_set_flag(isolation->result, "verified", false);
    if (!run_halted(task, isolation->run) && !has_blameless_finding(isolation->result) &&
        isolation->run->options->shard_count <= 1)
        search_together(task, isolation, isolation->passed);
}

static void set_statuses(const Isolation *isolation) {
    const Suite *suite = isolation->suite;
    Bitset *alone = bitset_new(suite->units.count), *among = bitset_new(suite->units.count);
    json_each (finding, json_get(isolation->result, "findings")) {
        const cJSON *names = json_get(finding, "categories");
        json_each (name, names)
            if (suite_find_unit(suite, name->valuestring) != NO_UNIT)
                bitset_add(json_count(names) == 1 ? alone : among,
                           suite_find_unit(suite, name->valuestring));
    }
    cJSON *entry = json_first(json_get(isolation->result, "categories"));
    for (size_t unit = 0; unit < suite->units.count; unit++, entry = entry->next) {
        bool conflicts = bitset_has(among, unit) || bitset_has(isolation->exclude, unit);
        json_set_text(entry, "status",
                      bitset_has(alone, unit)               ? "failed"
                      : conflicts                           ? "conflicts"
                      : bitset_has(isolation->passed, unit) ? "passed"
                                                            : "untried");
    }
    free(alone);
    free(among);
}

static void conclude(const Task *task, Isolation *isolation) {
    cJSON *result = isolation->result;
    Run *run = isolation->run;
    StrList names = suite_unit_names(isolation->suite, isolation->exclude);
    json_set_strings(result, "exclude", &names);
    set_statuses(isolation);
    if ((names.count || json_first(json_get(result, "findings"))) &&
        !result_is_inconclusive(result))
        json_set_text(result, "status", "isolated");
    strlist_free(&names);
    json_each (finding, json_get(result, "findings"))
        cJSON_DeleteItemFromObjectCaseSensitive(finding, "mentions");
    if (run->error->status)
        blame_nobody(result, run->error->message);
    else if (has_blameless_finding(result))
        blame_nobody(result, "code that all categories share fails, so none of them is to blame");
    else if (task_cancelled(task))
        result_set_inconclusive(result, "it was cut short");
    else if (!run->options->shard_count)
        blame_review(result);
    if (!json_flag(result, "verified") && !run->options->shard_count &&
        !isolation->untried_together)
        result_set_inconclusive(result, "not every category could be judged");
}

cJSON *isolate_suite(Task *task, Run *run, Suite *suite, const IsolateRequest *request) {
    Bitset *selected = isolate_check_suite(run, suite) ? isolate_selection(run, suite) : NULL;
    if (!selected)
        return NULL;
    Bitset *left_out = units_named(suite, request ? request->left_out : NULL);
    Isolation isolation = {run,
                           suite,
                           result_new(run->options->command),
                           run->options->run || !suite->spec.kind->builds,
                           false,
                           bitset_copy(selected),
                           units_named(suite, request ? request->preferred : NULL),
                           bitset_new(suite->units.count),
                           bitset_new(suite->units.count)};
    bitset_subtract(isolation.tried, left_out);
    describe_suite(isolation.result, run, suite);
    json_set_flag(isolation.result, "ran", isolation.running);
    if (run->options->shard_count)
        describe_shard(isolation.result, run, suite);
    probe_all(task, &isolation);
    describe_environment(task, isolation.result, suite, isolation.running);
    conclude(task, &isolation);
    if (run->options->shard_count)
        describe_only(isolation.result, selected);
    Bitset *sets[] = {selected,         left_out,         isolation.tried, isolation.preferred,
                      isolation.passed, isolation.exclude};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        free(sets[i]);
    return isolation.result;
}

cJSON *isolate_unopened(Run *run, const Verdict *verdict) {
    if (run->error->status == EXIT_BAD_INPUT)
        return NULL;
    cJSON *result = result_new(run->options->command);
    json_set_text(result, "configuration", run->options->configuration);
    json_each (finding, verdict->findings)
        cJSON_DeleteItemFromObjectCaseSensitive(
            json_push(json_get(result, "findings"), json_copy(finding)), "mentions");
    result_set_inconclusive(result, "%s",
                            run->error->status ? run->error->message
                                               : "the suite could not be configured");
    return result;
}

cJSON *isolate(Task *task, Run *run, const SuiteSpec *spec, const IsolateRequest *request) {
    Verdict verdict;
    if (spec->kind->builds)
        progress_phase(run->progress, "configuring %s", spec->build ? spec->build : spec->source);
    Suite *suite = probe_open(task, run, spec, &verdict);
    cJSON *result =
        suite ? isolate_suite(task, run, suite, request) : isolate_unopened(run, &verdict);
    verdict_free(&verdict);
    suite_free(suite);
    return result;
}
