/* Decides whether the last `categories` result can stand in for a build of the whole suite. It must
 * be about the same files, arguments and tools, and have tried every category that is asked about.
 */
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/categories/isolate.h"
#include "bisect/regression/initial_failures.h"
#include "bisect/regression/probe_targets.h"
#include "bisect/result/result.h"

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

static bool has_same_files(const Trace *trace, const cJSON *last) {
    const Subject *subject = trace->subject;
    if (!subject_moves_suite(subject))
        return true;
    char *path = str_format("%s/results/categories.json", trace->run->state);
    int64_t began = file_time(path) - (int64_t)(json_number(last, "seconds", 0) * 1e9);
    free(path);
    return !subject->outer &&
           is_clean_at(subject->repo, &subject->range->ids[subject_failing_end(subject)]) &&
           is_untouched_since(subject->repo, began);
}

static bool has_same_spec(const Trace *trace, const cJSON *suite) {
    SuiteSpec spec = suite_spec_copy(trace->lanes.spec);
    const char *prefix = subject_point(trace->subject, subject_failing_end(trace->subject)).prefix;
    if (prefix)
        suite_spec_set_toolchain(&spec, prefix);
    StrList arguments = json_strings(json_get(suite, "arguments"));
    char *source = path_absolute(json_text_or(suite, "source", "")),
         *build = path_absolute(json_text_or(suite, "build", "")),
         *ours = strlist_command(&spec.arguments), *theirs = strlist_command(&arguments);
    /* The nightly that `categories` saw lies elsewhere than our build of its commit. */
    bool same_arguments = trace->options->toolchain_build || str_equal(ours, theirs) ||
                          (spec.as_found && str_equal(build, spec.build));
    bool same = same_arguments && str_equal(source, spec.source) &&
                str_equal(json_text(suite, "kind"), spec.kind->name) &&
                str_equal(json_text(suite, "command"), spec.command);
    free(theirs);
    free(ours);
    free(build);
    free(source);
    strlist_free(&arguments);
    suite_spec_free(&spec);
    return same;
}

static bool has_same_tools(const Trace *trace, const cJSON *last, const Suite *suite) {
    const cJSON *tools = json_get(json_get(last, "environment"), "tools");
    if (!trace->options->toolchain_build)
        return (!json_first(tools) && !json_first(suite->tools)) ||
               cJSON_Compare(tools, suite->tools, true);
    CommitName end =
        commit_short_name(&trace->subject->range->ids[subject_failing_end(trace->subject)]);
    json_each (version, tools)
        if (cJSON_IsString(version) && strstr(version->valuestring, end.text))
            return true;
    return false;
}

static bool tried_all(const cJSON *last, const Suite *suite, const Bitset *selected) {
    size_t tried = 0;
    json_each (category, json_get(last, "categories")) {
        size_t unit = suite_find_unit(suite, json_text_or(category, "name", ""));
        const char *status = json_text_or(category, "status", "untried");
        tried += unit != NO_UNIT && bitset_has(selected, unit) && !str_equal(status, "untried") &&
                 !str_equal(status, "filtered");
    }
    return tried == bitset_count(selected);
}

static cJSON *selected_findings(const cJSON *last, const Suite *suite, const Bitset *selected) {
    cJSON *all = look_findings_of(last, suite), *kept = json_array();
    json_each (finding, all) {
        bool within = true;
        json_each (name, json_get(finding, "categories")) {
            size_t unit = suite_find_unit(suite, cJSON_IsString(name) ? name->valuestring : "");
            within = within && unit != NO_UNIT && bitset_has(selected, unit);
        }
        if (within)
            json_push(kept, json_copy(finding));
    }
    cJSON_Delete(all);
    if (json_first(kept))
        return kept;
    cJSON_Delete(kept);
    return NULL;
}

cJSON *learn_from_last_result(const Trace *trace, const Setup *setup) {
    const Suite *suite = setup->suite;
    if (trace->options->fresh || trace->options->all_errors || look_is_whole(&suite->spec))
        return NULL;
    cJSON *last = result_read_last(trace->run->state, "categories", &(Error){0}), *findings = NULL;
    Bitset *selected = last ? isolate_selection(trace->run, suite) : NULL;
    if (selected && !result_is_inconclusive(last) &&
        (!suite->spec.kind->builds || json_flag(last, "ran") == trace->options->run) &&
        tried_all(last, suite, selected) && has_same_spec(trace, json_get(last, "suite")) &&
        has_same_tools(trace, last, suite) && has_same_files(trace, last))
        findings = selected_findings(last, suite, selected);
    free(selected);
    cJSON_Delete(last);
    return findings;
}
