/* The course of a hunt: find the failures, search, conclude, and leave the reproducers working. */
#include "bisect/regression/hunt.h"

#include "base/str.h"
#include "bisect/regression/answer.h"
#include "bisect/regression/chosen_options.h"
#include "bisect/regression/crossed.h"
#include "bisect/regression/given_failures.h"
#include "bisect/regression/initial_failures.h"
#include "bisect/regression/search.h"

#include "bisect/result/result.h"

static void describe_range(Hunt *hunt) {
    const Candidates *candidates = hunt->candidates;
    hunt->result->range = candidates_describe(candidates);
    if (candidates->range && !hunt->settings->crossed &&
        !git_oid_equal(&candidates->range->ids[0], &candidates->range->good))
        result_add_note(hunt->result,
                        "%s does not lead up to the other end, so the search starts from %s, where "
                        "the two part.",
                        commit_short_name(&candidates->range->good).text,
                        commit_short_name(&candidates->range->ids[0]).text);
}

static void list_probe(Hunt *hunt, const Record *record) {
    const ProbeDetails *details = details_of(&record->verdict);
    ProbeSummary *probe = mem_alloc(1, sizeof *probe);
    *probe = (ProbeSummary){.stage = str_dup(record->stage),
                            .outcome = record_summary(hunt, record),
                            .seconds = record->verdict.seconds,
                            .reused = record->reused,
                            .candidate = str_dup(str_or(details->at, "")),
                            .note = record_note(hunt, record),
                            .placed = record->candidate != NO_CANDIDATE};
    if (probe->placed)
        probe->position = record->candidate;
    if (record->withdrawn)
        str_set(&probe->note,
                str_dup("not trusted, since a clean probe disagreed with one like it"));
    git_oid id;
    if (hunt->candidates->repo && git_oid_fromstrp(&id, probe->candidate) == 0)
        probe->subject = repo_subject(hunt->candidates->repo, &id);
    vec_push(&hunt->result->probes, probe);
}

/* When only the user's command builds anything, the failing end has no workspace of its own. Its
 * commit is checked out again, so that the reproducers show the failure. */
static void return_to_failing_end(Hunt *hunt) {
    const Candidates *candidates = hunt->candidates;
    const SuiteSpec *spec = hunt->workspaces.spec;
    if (!candidates->repo || spec->kind->builds ||
        !(spec->command || candidates_moves_suite(candidates)))
        return;
    Point end = candidates_point(candidates, candidates_failing_end(candidates));
    size_t checked_out = SIZE_MAX;
    vec_each_pointer (tracked, &hunt->failures) {
        Setup setup = {0};
        if (tracked->slot != checked_out)
            workspaces_check_out(&hunt->workspaces,
                                 (Workspace){.slot = checked_out = tracked->slot}, &end, &setup);
        setup_free(&hunt->workspaces, &setup);
    }
}

static bool find_and_search(Task *task, Hunt *hunt) {
    bool found = false;
    do {
        hunt_forget_search(hunt);
        hunt->restart = false;
        found = find_initial_failures(task, hunt);
        if (found && !hunt->settings->crossed)
            search_all(task, hunt);
    } while (hunt->restart && !run_halted(task, hunt->run));
    return found;
}

static void run_hunt(Task *task, Hunt *hunt) {
    describe_range(hunt);
    if (find_and_search(task, hunt)) {
        given_failures_note_missing(hunt->result, hunt->request->findings,
                                    &hunt->first_by_signature);
        (hunt->settings->crossed ? crossed_findings : answer_findings)(task, hunt);
    }
    vec_each_pointer (finding, &hunt->result->findings)
        for (size_t slot = 0; slot < hunt->slots; slot++)
            workspaces_name_users_files(&hunt->workspaces, slot, finding);
    return_to_failing_end(hunt);
    if (hunt->settings->toolchain_build || hunt->settings->toolchain_fetch)
        toolchain_cache_trim(&hunt->workspaces.cache, hunt->run->error);
    vec_each (record, &hunt->records)
        list_probe(hunt, record);
    strlist_add_all(&hunt->result->notes, &hunt->workspaces.notes);
}

static void hunt_free(Hunt *hunt) {
    hunt_forget_search(hunt);
    vec_each (record, &hunt->records)
        verdict_free(&record->verdict);
    vec_free(&hunt->records);
    category_sources_free(&hunt->sources);
    match_free(hunt->match);
    workspaces_free(&hunt->workspaces);
}

Result *hunt_run(Task *task, Run *run, const HuntRequest *request, Map *compiler_ranges) {
    const RegressionSettings *settings = request->settings;
    SuiteSpec spec = {0};
    Candidates candidates = {0};
    Hunt hunt = {run, request, settings, &candidates, .slots = 1, .flaky = run->probe->flaky};
    if (probe_spec(run, request->suite, &spec) &&
        candidates_load(&candidates, run, request, &spec) &&
        workspaces_open(&hunt.workspaces, run, &candidates, &spec) &&
        (!settings->match || (hunt.match = match_new(settings->match, run->error)))) {
        hunt.result = result_new(run->settings->command);
        if (spec.as_found && candidates_moves_suite(&candidates))
            keep_chosen_options(task, &hunt.workspaces, &spec, &request->suite->arguments);
        run_hunt(task, &hunt);
    }
    *compiler_ranges = hunt.compiler_ranges;
    hunt_free(&hunt);
    candidates_free(&candidates);
    suite_spec_free(&spec);
    return hunt.result;
}
