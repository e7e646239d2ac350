/* Opens the suite at the failing end, and finds the failures there. The open suite also says what
 * verdicts depend on, so the journal's key is made here. If the other end has to be probed too,
 * that is done at the same time where a slot is free. */
#include "bisect/regression/initial_failures.h"

#include <math.h>

#include "base/path.h"
#include "base/str.h"
#include "bisect/git/submodule.h"
#include "bisect/probe/describe.h"
#include "bisect/regression/given_failures.h"
#include "bisect/regression/probe_batch.h"
#include "bisect/regression/probe_targets.h"

#include "build/process/environment.h"

/* Each workspace costs a checkout and a configure, and the next one saves less than the last. */
enum { MOST_BUILD_WORKSPACES = 7 };
/* Under --flaky, the rarest failure that the failing end is repeated for. */
static const double RAREST = 0.1;

static void digest_spec(Digester *digester, const SuiteSpec *spec) {
    DIGEST_ADD(
        digester, key_text(spec->kind->name), key_text(spec->source), key_text(spec->command),
        key_text(spec->layout.categories), key_text(spec->layout.programs),
        key_text(spec->layout.combined), key_text(spec->layout.exclude_variable),
        key_if(spec->units_file, key_contents(spec->units_file)), key_list(&spec->arguments));
    /* An argument may name a filter, or a compiler with which the suite fails to configure. */
    vec_each (argument, &spec->arguments)
        if (strstr(*argument, "=/") && !path_is_folder(strstr(*argument, "=/") + 1))
            DIGEST_ADD(digester, key_identity(strstr(*argument, "=/") + 1));
    StrList recorded = environment_recorded(&spec->env),
            building = environment_for_build(&spec->env);
    DIGEST_ADD(digester, key_list(&spec->run_env), key_list(&spec->test_arguments),
               key_list(&recorded), key_list(&building),
               key_text(environment_get(&spec->env, "PATH")),
               key_number(llround(spec->step_timeout * 1000)),
               key_number(llround(spec->test_timeout * 1000)));
    strlist_free(&recorded);
    strlist_free(&building);
}

/* Options that only choose probes, such as --skip or -j, are left out, so that changing them loses
 * no verdict. */
static Digest journal_key(const Hunt *hunt, const Suite *suite) {
    const ProbeSettings *probe = hunt->run->probe;
    Digester digester = {0};
    digest_spec(&digester, hunt->workspaces.spec);
    char *end = candidates_name(hunt->candidates, candidates_failing_end(hunt->candidates));
    DIGEST_ADD(&digester, key_text(hunt->run->settings->command), key_text(end),
               key_text(hunt->settings->match), key_text(hunt->settings->crossed),
               key_text(rules_digest(hunt->run->rules).hex),
               key_text(hunt->workspaces.command.digest.hex),
               key_text(hunt->workspaces.cache.recipe.hex), key_list(&hunt->request->suite->only),
               key_number(probe->run + 2 * probe->all_errors + 4 * probe->flaky));
    if (suite) {
        bool moves = candidates_moves_suite(hunt->candidates) ||
                     (hunt->candidates->repo && suite->spec.command);
        DIGEST_ADD(&digester, key_text(moves ? suite->toolchain.hex : suite->inputs.hex),
                   key_text(probe->run || !suite->spec.kind->builds ? suite->runtime.hex : NULL));
    }
    const Findings *given = hunt->request->findings;
    for (size_t i = 0; given && i < given->count; i++)
        DIGEST_ADD(&digester, key_text(given->items[i]->signature),
                   key_list(&given->items[i]->categories));
    free(end);
    return digester_finish(&digester);
}

/* How many jobs one narrow probe keeps busy. */
static size_t probe_width(const Suite *suite, const FindingRefs *findings) {
    size_t width = 0;
    vec_each_pointer (finding, findings) {
        width++;
        if (!suite->spec.kind->builds || finding->stage == STAGE_COMPILE)
            continue;
        vec_each (name, &finding->categories) {
            size_t unit = suite_find_unit(suite, *name);
            width += unit == NO_UNIT ? 0 : suite->units.items[unit].sources;
        }
    }
    return width ? width : 1;
}

/* N probes at once save a factor of log(N + 1), and N cores on one probe a factor of N. So there
 * are only as many workspaces as one probe would leave cores idle for. */
static size_t count_slots(const Task *task, const Hunt *hunt, const Suite *suite,
                          const FindingRefs *findings) {
    if (hunt->settings->toolchain_build || workspaces_builders(&hunt->workspaces) > 1)
        return workspaces_builders(&hunt->workspaces);
    if (hunt->workspaces.spec->command)
        return job_slots(task);
    size_t slots = job_slots(task) / (suite ? probe_width(suite, findings) : 1);
    return slots < 1 ? 1 : slots > MOST_BUILD_WORKSPACES ? MOST_BUILD_WORKSPACES : slots;
}

static ProbeRequest request_for_end(const Hunt *hunt, size_t end, const FindingRefs *sought) {
    return (ProbeRequest){candidates_point(hunt->candidates, end), end, "end", sought,
                          .finds_failures = end == candidates_failing_end(hunt->candidates)};
}

/* The findings that are expected at the failing end. With them, only their targets are built. */
static Findings known_findings(const Hunt *hunt, const Setup *setup) {
    const Findings *given = hunt->request->findings;
    if (!setup->suite || is_single_command(hunt->workspaces.spec))
        return (Findings){0};
    if (!given)
        return last_result_findings(hunt, setup);
    return given_failures_name_targets(given) ? traceable_findings(given, setup->suite)
                                              : (Findings){0};
}

/* NULL where the journal must not answer for the failing end. After a restart its answer is in
 * doubt. A build is always tried again, since its own records know which steps still hold. */
static const char *topic_of(const Hunt *hunt, const char *name) {
    return hunt->clean_only || hunt->workspaces.spec->kind->builds ? NULL : name;
}

static bool probe_ends(Task *task, Hunt *hunt, Setup *setup) {
    Findings known = known_findings(hunt, setup);
    FindingRefs all = {0}, firsts = first_of_each_signature(&known);
    vec_each_pointer (finding, &known)
        vec_push(&all, finding);
    size_t failing = candidates_failing_end(hunt->candidates);
    ProbeRequest requests[] = {
        request_for_end(hunt, failing, known.count ? &all : NULL),
        request_for_end(hunt, failing ? 0 : hunt->candidates->count - 1, &firsts)};
    /* The first proposal gets slot 0, which is where the setup was made. */
    requests[0].setup = setup;
    hunt->slots = count_slots(task, hunt, setup->suite, &firsts);
    bool needs_other_end = hunt->settings->find_fix || hunt->request->doubts_good;
    bool both = needs_other_end && hunt->slots > 1 && setup->suite && !hunt->settings->crossed &&
                (known.count || is_single_command(hunt->workspaces.spec));
    bool probed = probe_batch(task, hunt, topic_of(hunt, "ends"), requests, 1 + both);
    vec_free(&all);
    vec_free(&firsts);
    findings_free(&known);
    return probed;
}

/* A suite's own isolation repeats its tests; a bare command is repeated here. */
static bool repeat_until_it_fails(Task *task, Hunt *hunt) {
    size_t most = (size_t)ceil(log(1 - hunt->run->probe->confidence) / log(1 - RAREST));
    ProbeRequest *requests = mem_alloc(hunt->slots, sizeof *requests);
    bool probed = true;
    for (size_t runs = 1; probed && !hunt->failures.count && runs < most; runs += hunt->slots) {
        for (size_t i = 0; i < hunt->slots; i++)
            requests[i] = request_for_end(hunt, candidates_failing_end(hunt->candidates), NULL);
        char *topic = str_format("again %zu", runs);
        probed = probe_batch(task, hunt, topic_of(hunt, topic), requests, hunt->slots);
        free(topic);
    }
    free(requests);
    return probed;
}

static const Record *record_of_failing_end(const Hunt *hunt) {
    const Record *found = NULL;
    vec_each (record, &hunt->records)
        if (record->finds_failures && !record->withdrawn &&
            (!found || record->verdict.outcome == OUTCOME_FAIL))
            found = record;
    return found;
}

static void explain_no_failures(Hunt *hunt, const Record *record) {
    const ProbeSettings *probe = hunt->run->probe;
    char *end = candidates_label(hunt->candidates, record->candidate);
    if (record->verdict.outcome == OUTCOME_UNKNOWN)
        result_set_inconclusive(
            hunt->result, "%s, where the failure should show, cannot be tested: %s.", end,
            str_or(details_of(&record->verdict)->note, "the command exited with 125"));
    else if (record->verdict.outcome == OUTCOME_FAIL)
        result_set_inconclusive(hunt->result,
                                "%s fails, but no line of its logs fits --match; leave that out "
                                "to see the failures.",
                                end);
    else
        result_set_inconclusive(
            hunt->result, "Nothing fails at %s, so there is nothing to trace.%s%s%s", end,
            hunt->workspaces.spec->kind->builds && !probe->run ? " Tests run only with --run." : "",
            probe->flaky ? "" : " For a failure that comes and goes, add --flaky.",
            hunt->settings->find_fix ? "" : " For one that went away, add --find-fix.");
    free(end);
}

static void describe_users_suite(Task *task, Hunt *hunt, const Suite *suite) {
    const SuiteSpec *spec = hunt->workspaces.spec;
    SuiteDescription description = suite->description;
    description.source = spec->source;
    if (spec->command)
        description.command = spec->command;
    description.arguments = hunt->request->suite->arguments;
    if (hunt->result->suite)
        return;
    hunt->result->suite = struct_copy(&SUITE_DESCRIPTION_TYPE, &description);
    hunt->result->ran = optional_flag(hunt->run->probe->run || !spec->kind->builds);
    hunt->result->configuration = str_dup(hunt->run->settings->configuration);
    describe_environment(task, hunt->result, suite, false);
}

static void choose_slots(const Task *task, Hunt *hunt, const Suite *suite) {
    FindingRefs findings = {0};
    vec_each_pointer (tracked, &hunt->failures)
        if (tracked->first_alike == tracked)
            vec_push(&findings, tracked->failure.finding);
    hunt->slots = count_slots(task, hunt, suite, &findings);
    vec_free(&findings);
}

static void add_probe_notes(Result *result, const ProbeDetails *details) {
    vec_each (note, &details->notes)
        strlist_add_once(&result->notes, *note);
    if (details->from_last_result)
        result_add_note(result, "The failures are those of the last `categories` result, each seen "
                                "again; --fresh tries the whole suite instead.");
}

static bool probe_failing_end(Task *task, Hunt *hunt) {
    const SuiteSpec *spec = hunt->workspaces.spec;
    size_t end = candidates_failing_end(hunt->candidates);
    Point point = candidates_point(hunt->candidates, end);
    char *label = candidates_label(hunt->candidates, end);
    progress_phase(hunt->run->progress, "Finding what fails at %s", label);
    free(label);
    if (hunt->settings->toolchain_build || hunt->settings->toolchain_fetch)
        workspaces_keep_toolchain(&hunt->workspaces, &point);
    Workspace workspace = {.is_failing_end = spec->kind->builds,
                           .clean = hunt->clean_only ||
                                    (spec->kind->builds && !hunt->settings->toolchain_build)};
    Setup setup = workspaces_set_up(task, &hunt->workspaces, workspace, &point);
    hunt->key = journal_key(hunt, setup.suite);
    if (setup.suite)
        describe_users_suite(task, hunt, setup.suite);
    bool probed = !run_halted(task, hunt->run) && probe_ends(task, hunt, &setup);
    if (probed && hunt->flaky && setup.suite && is_single_command(spec))
        probed = repeat_until_it_fails(task, hunt);
    choose_slots(task, hunt, setup.suite);
    vec_each_pointer (tracked, &hunt->failures)
        if (setup.suite && !tracked->failure.finding->together)
            category_sources_add(&hunt->sources, &setup, tracked->failure.site,
                                 tracked->failure.finding);
    setup_free(&hunt->workspaces, &setup);
    return probed;
}

/* A submodule that the user has not cloned is empty in every probe, which is no commit's fault. */
static bool check_submodules(const Hunt *hunt) {
    vec_each_pointer (tracked, &hunt->failures)
        if (candidates_moves_suite(hunt->candidates) &&
            !submodule_check_unneeded(hunt->candidates->repo, &hunt->workspaces.uncloned,
                                      tracked->failure.finding, NULL, hunt->run->error))
            return false;
    return true;
}

bool find_initial_failures(Task *task, Hunt *hunt) {
    vec_each (record, &hunt->records) /* those of the search before a restart */
        if (record->finds_failures && !record->withdrawn)
            hunt_track_failures(hunt, record);
    if (hunt->failures.count)
        return true;
    if (!probe_failing_end(task, hunt))
        return false;
    const Record *record = record_of_failing_end(hunt);
    add_probe_notes(hunt->result, details_of(&record->verdict));
    if (!hunt->failures.count && !record_is_trusted(record))
        hunt_distrust(hunt);
    else if (!hunt->failures.count)
        explain_no_failures(hunt, record);
    return hunt->failures.count && check_submodules(hunt);
}
