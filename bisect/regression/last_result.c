/* Decides whether the last `categories` result can stand in for a build of the whole suite. It must
 * be about the same files, arguments and tools, and have tried every category that is asked about.
 */
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/probe/selection.h"
#include "bisect/regression/initial_failures.h"
#include "bisect/regression/probe_targets.h"

static bool is_clean_at(const Repo *repo, const git_oid *commit) {
    git_oid head;
    git_status_list *changes = NULL;
    git_status_options how;
    git_status_options_init(&how, GIT_STATUS_OPTIONS_VERSION);
    bool clean = git_reference_name_to_id(&head, repo->git, "HEAD") == 0 &&
                 git_oid_equal(&head, commit) &&
                 git_status_list_new(&changes, repo->git, &how) == 0 &&
                 git_status_list_entrycount(changes) == 0;
    git_status_list_free(changes);
    return clean;
}

/* A result names no commit, so it is of today's files only if none was written since it began. */
static bool is_untouched_since(const Repo *repo, int64_t began) {
    git_index *index = NULL;
    bool untouched = git_repository_index(&index, repo->git) == 0;
    for (size_t i = 0; untouched && i < git_index_entrycount(index); i++) {
        char *path = path_join(repo->top, git_index_get_byindex(index, i)->path);
        untouched = file_time(path) <= began;
        free(path);
    }
    git_index_free(index);
    return untouched;
}

static bool has_same_files(const Hunt *hunt, const Result *last) {
    const Candidates *candidates = hunt->candidates;
    if (!candidates_moves_suite(candidates))
        return true;
    int64_t began = result_time(hunt->run->state, "categories") - (int64_t)(last->seconds * 1e9);
    return !candidates->outer &&
           is_clean_at(candidates->repo,
                       &candidates->range->ids[candidates_failing_end(candidates)]) &&
           is_untouched_since(candidates->repo, began);
}

static bool has_same_spec(const Hunt *hunt, const SuiteDescription *suite) {
    SuiteSpec spec = suite_spec_copy(hunt->workspaces.spec);
    const char *prefix =
        candidates_point(hunt->candidates, candidates_failing_end(hunt->candidates)).prefix;
    if (prefix)
        suite_spec_set_toolchain(&spec, prefix);
    char *source = path_absolute(str_or(suite->source, "")),
         *build = path_absolute(str_or(suite->build, "")), *ours = strlist_command(&spec.arguments),
         *theirs = strlist_command(&suite->arguments);
    /* The nightly that `categories` saw lies elsewhere than our build of its commit. */
    bool same_arguments = hunt->settings->toolchain_build || str_equal(ours, theirs) ||
                          (spec.as_found && str_equal(build, spec.build));
    bool same = same_arguments && str_equal(source, spec.source) &&
                str_equal(suite->kind, spec.kind->name) && str_equal(suite->command, spec.command);
    free(theirs);
    free(ours);
    free(build);
    free(source);
    suite_spec_free(&spec);
    return same;
}

static bool has_same_tools(const Hunt *hunt, const Result *last, const Suite *suite) {
    const StrList *tools = last->environment ? &last->environment->tools : &(StrList){0};
    if (!hunt->settings->toolchain_build) {
        bool same = tools->count == suite->tools.count;
        vec_each (tool, tools)
            same = same && strlist_has(&suite->tools, *tool);
        return same;
    }
    CommitName end =
        commit_short_name(&hunt->candidates->range->ids[candidates_failing_end(hunt->candidates)]);
    vec_each (tool, tools)
        if (strstr(*tool, end.text))
            return true;
    return false;
}

static bool tried_all(const Result *last, const Suite *suite, const Bitset *selected) {
    size_t tried = 0;
    vec_each_pointer (category, &last->categories) {
        size_t unit = suite_find_unit(suite, str_or(category->name, ""));
        CategoryStatus status = category->status;
        tried += unit != NO_UNIT && bitset_has(selected, unit) &&
                 (status == CATEGORY_PASSED || status == CATEGORY_FAILED ||
                  status == CATEGORY_CONFLICTS);
    }
    return tried == bitset_count(selected);
}

static Findings selected_findings(const Result *last, const Suite *suite, const Bitset *selected) {
    Findings all = traceable_findings(&last->findings, suite), kept = {0};
    vec_each_pointer (finding, &all) {
        bool within = true;
        vec_each (name, &finding->categories) {
            size_t unit = suite_find_unit(suite, *name);
            within = within && unit != NO_UNIT && bitset_has(selected, unit);
        }
        if (within)
            vec_push(&kept, finding_copy(finding));
    }
    findings_free(&all);
    return kept;
}

Findings last_result_findings(const Hunt *hunt, const Setup *setup) {
    const Suite *suite = setup->suite;
    const Run *run = hunt->run;
    Findings findings = {0};
    if (run->settings->fresh || run->probe->all_errors || is_single_command(&suite->spec))
        return findings;
    Result *last = result_read_last(run->state, "categories", &(Error){0});
    Bitset *selected = last ? selection_of(suite, hunt->request->suite, run->error) : NULL;
    if (selected && last->status != RESULT_INCONCLUSIVE && last->suite &&
        (!suite->spec.kind->builds || (last->ran == FLAG_TRUE) == run->probe->run) &&
        tried_all(last, suite, selected) && has_same_spec(hunt, last->suite) &&
        has_same_tools(hunt, last, suite) && has_same_files(hunt, last))
        findings = selected_findings(last, suite, selected);
    free(selected);
    result_free(last);
    return findings;
}
