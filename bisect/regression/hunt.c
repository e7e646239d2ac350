/* The course of a hunt: find the failures, search, conclude, and leave the reproducers working. */
#include "bisect/regression/hunt.h"

#include "base/str.h"
#include "bisect/regression/answer.h"
#include "bisect/regression/crossed.h"
#include "bisect/regression/initial_failures.h"
#include "bisect/regression/search.h"

#include "bisect/result/result.h"

static void describe_range(Hunt *hunt) {
    const Candidates *candidates = hunt->candidates;
    SearchedRange *range = hunt->result->range = mem_alloc(1, sizeof *range);
    range->good = str_dup(candidates->range ? commit_name(&candidates->range->good).text
                                            : candidates->operands->items[0]);
    range->bad = candidates_name(candidates, candidates->count - 1);
    range->count = candidates->count;
    range->find_fix = hunt->settings->find_fix;
    if (hunt->settings->crossed)
        strlist_add_all(&range->crossed, &candidates->prefixes);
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
                            .note = str_dup(details->note),
                            .placed = record->candidate != NO_CANDIDATE};
    if (probe->placed)
        probe->position = record->candidate;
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
    vec_each (tracked, &hunt->failures)
        if ((*tracked)->slot != checked_out)
            workspaces_return_to(&hunt->workspaces,
                                 (Workspace){.slot = checked_out = (*tracked)->slot}, &end);
}

static void run_hunt(Task *task, Hunt *hunt) {
    describe_range(hunt);
    bool found = find_initial_failures(task, hunt);
    if (found && hunt->settings->crossed) {
        crossed_findings(task, hunt);
    } else if (found) {
        search_all(task, hunt);
        answer_findings(task, hunt);
    }
    return_to_failing_end(hunt);
    if (hunt->settings->toolchain_build)
        toolchain_cache_trim(&hunt->workspaces.cache, hunt->run->error);
    vec_each (record, &hunt->records)
        list_probe(hunt, record);
    vec_each (note, &hunt->workspaces.notes)
        result_add_note(hunt->result, "%s", *note);
}

static void hunt_free(Hunt *hunt) {
    if (hunt->search)
        history_search_free(hunt->search);
    vec_each (record, &hunt->records)
        verdict_free(&record->verdict);
    vec_each (tracked, &hunt->failures)
        tracked_failure_free(*tracked);
    vec_free(&hunt->records);
    vec_free(&hunt->failures);
    vec_free(&hunt->numbered);
    match_free(hunt->match);
    workspaces_free(&hunt->workspaces);
}

Result *hunt_regressions(Task *task, Run *run, void *context) {
    const HuntRequest *request = context;
    const RegressionSettings *settings = request->settings;
    SuiteSpec spec = {0};
    Candidates candidates = {0};
    Hunt hunt = {run, request, settings, &candidates, .slots = 1};
    if (probe_spec(run, request->suite, &spec) &&
        candidates_load(&candidates, run, request, &spec) &&
        workspaces_open(&hunt.workspaces, run, &candidates, &spec) &&
        (!settings->match || (hunt.match = match_new(settings->match, run->error)))) {
        hunt.result = result_new(run->settings->command);
        run_hunt(task, &hunt);
    }
    hunt_free(&hunt);
    candidates_free(&candidates);
    suite_spec_free(&spec);
    return hunt.result;
}
