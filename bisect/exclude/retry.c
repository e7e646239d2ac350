/* The suite is listed first, so that entries are known by what they mean, and a file that cannot
 * be edited is refused before anything is built. */
#include "bisect/exclude/retry.h"

#include "bisect/categories/isolate.h"
#include "bisect/exclude/edit.h"
#include "bisect/exclude/expectations.h"
#include "bisect/probe/describe.h"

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
    ExcludeList corrected = entries_correct_spelling(&file->list, names);
    Entries entries = entries_of(&corrected);
    vec_each (name, &entries.names) {
        const Entry *entry = entries_find(&entries, *name);
        bool skipped =
            skip_run_time && entry_failed_at_run_time(entry, run->settings->configuration);
        strlist_add(entry->pinned || skipped ? &selection->left_out : &selection->preferred, *name);
    }
    bool sound = edit_check_lines(&corrected, names, file->path, run->error);
    entries_free(&entries);
    list_free(&corrected);
    return sound;
}

static bool select_entries(Run *run, const ExcludeConfiguration *own, const Suite *suite,
                           Selection *selection) {
    Names names = names_of(suite);
    bool builds_only = !run->probe->run && suite->spec.kind->builds;
    /* With a file of its own for build failures, CI builds the other file's entries, so we do. */
    bool sound =
        select_from(own->file, &names, builds_only && !own->compile_file, run, selection) &&
        (!own->compile_file || select_from(own->compile_file, &names, builds_only, run, selection));
    names_free(&names);
    return sound;
}

static bool share_a_file(const ExcludeConfiguration *left, const ExcludeConfiguration *right) {
    return left->file == right->file ||
           (left->compile_file && left->compile_file == right->compile_file);
}

static Result *retry_suite(Task *task, Run *run, const ExcludeFiles *files, const Results *earlier,
                           Suite *suite) {
    const ExcludeConfiguration *own = &files->configurations.items[earlier->count];
    Selection selection = {0};
    /* What another configuration has just excluded from the same file costs nothing more. */
    for (size_t i = 0; i < earlier->count; i++)
        if (share_a_file(own, &files->configurations.items[i]))
            strlist_add_all(&selection.preferred, &earlier->items[i]->exclude);
    KnownCases known = own->expectations
                           ? expectations_known(&own->expectations->list, suite->units.count)
                           : (KnownCases){0};
    IsolateRequest request = {own->suite, &selection.left_out, &selection.preferred,
                              own->expectations ? &known : NULL};
    Result *result = select_entries(run, own, suite, &selection)
                         ? isolate_suite(task, run, suite, &request)
                         : NULL;
    known_cases_free(&known);
    strlist_free(&selection.left_out);
    strlist_free(&selection.preferred);
    return result;
}

Result *retry_entries(Task *task, Run *run, const ExcludeFiles *files, const Results *earlier) {
    SuiteSpec spec = {0};
    if (!probe_spec(run, files->configurations.items[earlier->count].suite, &spec))
        return NULL;
    spec.unfiltered = true;
    if (spec.kind->builds)
        progress_phase(run->progress, "configuring %s", spec.build ? spec.build : spec.source);
    Verdict verdict;
    Suite *suite = probe_open(task, run, &spec, &verdict);
    Result *result =
        suite ? retry_suite(task, run, files, earlier, suite) : describe_unopened(run, &verdict);
    suite_free(suite);
    verdict_free(&verdict);
    suite_spec_free(&spec);
    return result;
}
