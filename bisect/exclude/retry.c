/* The suite is listed first, so that entries are known by what they mean, and a file that cannot
 * be mended is refused before anything is built. */
#include "bisect/exclude/retry.h"

#include "bisect/categories/isolate.h"
#include "bisect/exclude/edit.h"
#include "bisect/exclude/files.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

typedef struct {
    StrList left_out, preferred;
} Selection;

static Names names_of(const Suite *suite) {
    Names names = {0};
    names_set_kind(&names, suite->spec.kind->name);
    vec_each (unit, &suite->units)
        names_add(&names, unit->name);
    return names;
}

static bool select_from(const ExcludeFile *file, const Names *names, bool skip_run_time, Run *run,
                        Selection *selection) {
    ExcludeList mended = entries_mend(&file->list, names);
    Entries entries = entries_of(&mended);
    vec_each (name, &entries.names) {
        const Entry *entry = entries_find(&entries, *name);
        bool skipped =
            skip_run_time && entry_failed_at_run_time(entry, run->options->configuration);
        strlist_add(entry->pinned || skipped ? &selection->left_out : &selection->preferred, *name);
    }
    bool sound = edit_check_lines(&mended, names, file->path, run->error);
    entries_free(&entries);
    list_free(&mended);
    return sound;
}

static bool select_entries(Run *run, const ExcludeFiles *files, const Suite *suite,
                           Selection *selection) {
    const Options *options = run->options;
    Names names = names_of(suite);
    bool builds_only = !options->run && suite->spec.kind->builds;
    /* With a file of its own for build failures, CI builds the other file's entries, so we do. */
    bool sound =
        select_from(files_find(files, options->exclude_file), &names,
                    builds_only && !options->compile_exclude, run, selection) &&
        (!options->compile_exclude || select_from(files_find(files, options->compile_exclude),
                                                  &names, builds_only, run, selection));
    names_free(&names);
    return sound;
}

/* `taken` is what other configurations have just excluded from the same file. */
static cJSON *retry_suite(Task *task, Run *run, const ExcludeFiles *files, Suite *suite,
                          const StrList *taken) {
    Selection selection = {0};
    strlist_add_all(&selection.preferred, taken);
    cJSON *result = select_entries(run, files, suite, &selection)
                        ? isolate_suite(task, run, suite,
                                        &(IsolateRequest){.left_out = &selection.left_out,
                                                          .preferred = &selection.preferred})
                        : NULL;
    strlist_free(&selection.left_out);
    strlist_free(&selection.preferred);
    return result;
}

static cJSON *retry_configuration(Task *task, Run *run, const ExcludeFiles *files,
                                  const StrList *taken) {
    SuiteSpec spec = {0};
    if (!probe_spec(run, &spec))
        return NULL;
    spec.unfiltered = true;
    if (spec.kind->builds)
        progress_phase(run->progress, "configuring %s", spec.build ? spec.build : spec.source);
    Verdict verdict;
    Suite *suite = probe_open(task, run, &spec, &verdict);
    cJSON *result =
        suite ? retry_suite(task, run, files, suite, taken) : isolate_unopened(run, &verdict);
    suite_free(suite);
    verdict_free(&verdict);
    suite_spec_free(&spec);
    return result;
}

static bool share_a_file(const ExcludeFiles *files, const Options *left, const Options *right) {
    return files_find(files, left->exclude_file) == files_find(files, right->exclude_file) ||
           (left->compile_exclude && right->compile_exclude &&
            files_find(files, left->compile_exclude) == files_find(files, right->compile_exclude));
}

static StrList taken_before(const Options *own, const Options *matrix, const ExcludeFiles *files,
                            const cJSON *results) {
    StrList taken = {0};
    const Options *other = matrix->configurations.items;
    json_each (result, results)
        if (share_a_file(files, own, other++)) {
            StrList excluded = json_strings(json_get(result, "exclude"));
            strlist_add_all(&taken, &excluded);
            strlist_free(&excluded);
        }
    return taken;
}

static cJSON *retry_matrix(Task *task, Run *run, const ExcludeFiles *files) {
    cJSON *results = json_array();
    vec_each (options, &run->options->configurations) {
        /* One configuration's missing device says nothing of the others. */
        Error error = {0};
        Run own = *run;
        own.options = options;
        own.error = &error;
        progress_note(run->progress, "configuration %s", options->configuration);
        StrList taken = taken_before(options, run->options, files, results);
        cJSON *result = retry_configuration(task, &own, files, &taken);
        strlist_free(&taken);
        if (result)
            json_push(results, result);
        if (!result || error.status == EXIT_BAD_INPUT) {
            error_set(error.status, run->error, "configuration %s: %s", options->configuration,
                      error.message);
            break;
        }
    }
    return report_merge_configurations(results);
}

cJSON *retry_entries(Task *task, Run *run, void *context) {
    return run->options->matrix ? retry_matrix(task, run, context)
                                : retry_configuration(task, run, context, &(StrList){0});
}
