/* A gate is the search of `categories` over all that is not excluded, with the known failures taken
 * out of its answer. */
#include "bisect/nightly/gate.h"

#include "base/path.h"
#include "bisect/categories/isolate.h"
#include "bisect/exclude/expectations.h"
#include "bisect/exclude/foreign.h"
#include "bisect/probe/describe.h"

static bool check_exists(const char *path, Error *error) {
    return !path || path_exists(path) ||
           fail_input(error, "there is no %s; check the path, or let `ctsbisect exclude` create it",
                      path);
}

bool gate_read_files(ExcludeFiles *files, const char *configuration, const SuiteSettings *suite,
                     const ExcludeSettings *settings, Error *error) {
    files->read_only = true;
    return check_exists(settings->file, error) && check_exists(settings->compile_file, error) &&
           check_exists(settings->expectations, error) &&
           files_add_configuration(files, configuration, suite, settings, error);
}

static void add_entries(StrList *excluded, const ExcludeFile *file, const Names *names) {
    ExcludeList corrected = entries_correct_spelling(&file->list, names);
    Entries entries = entries_of(&corrected);
    strlist_add_all(excluded, &entries.names);
    entries_free(&entries);
    list_free(&corrected);
}

static Names names_of(const Suite *suite) {
    Names names = {0};
    names_set_kind(&names, suite->spec.kind->name);
    vec_each (unit, &suite->units)
        names_add(&names, unit->name);
    vec_each (name, &suite->filtered)
        names_add(&names, *name);
    return names;
}

static bool check_formats(const Suite *suite, const ExcludeConfiguration *files, Error *error) {
    Names names = names_of(suite);
    const ExcludeFile *second = files->compile_file;
    bool sound = foreign_check(&files->file->list, &names, files->file->path, error) &&
                 (!second || foreign_check(&second->list, &names, second->path, error));
    names_free(&names);
    return sound;
}

static StrList excluded_in(const Suite *suite, const ExcludeConfiguration *files) {
    Names names = names_of(suite);
    StrList excluded = {0};
    add_entries(&excluded, files->file, &names);
    if (files->compile_file)
        add_entries(&excluded, files->compile_file, &names);
    names_free(&names);
    return excluded;
}

/* Whether the build was configured to leave out a category that the files do not list. */
static bool filters_more(const Suite *suite, const ExcludeConfiguration *files) {
    StrList excluded = excluded_in(suite, files);
    bool more = false;
    vec_each (name, &suite->filtered)
        more |= !strlist_has(&excluded, *name);
    strlist_free(&excluded);
    return more;
}

static Suite *open_suite(Task *task, Run *run, SuiteSpec *spec, const ExcludeConfiguration *files,
                         Verdict *verdict) {
    if (spec->kind->builds)
        progress_phase(run->progress, "configuring %s", spec->build ? spec->build : spec->source);
    Suite *suite = probe_open(task, run, spec, verdict);
    if (!suite || !filters_more(suite, files))
        return suite;
    suite_free(suite);
    verdict_free(verdict);
    spec->unfiltered = true;
    return probe_open(task, run, spec, verdict);
}

static bool tried_anything(const Result *result) {
    vec_each_pointer (category, &result->categories)
        if (category->status == CATEGORY_PASSED || category->status == CATEGORY_FAILED ||
            category->status == CATEGORY_CONFLICTS)
            return true;
    return result->findings.count || (!result->categories.count && result->verified);
}

KnownCases gate_known_cases(const ExcludeConfiguration *files, size_t units) {
    KnownCases known = files->expectations ? expectations_known(&files->expectations->list, units)
                                           : (KnownCases){0};
    known.gates = true;
    return known;
}

static Result *gate_suite(Task *task, Run *run, Suite *suite, const ExcludeConfiguration *files) {
    if (!check_formats(suite, files, run->error))
        return NULL;
    StrList excluded = excluded_in(suite, files);
    KnownCases known = gate_known_cases(files, suite->units.count);
    IsolateRequest request = {files->suite, &excluded,
                              .known = files->expectations ? &known : NULL};
    Result *result = isolate_suite(task, run, suite, &request);
    known_cases_free(&known);
    if (result && !tried_anything(result))
        result_set_inconclusive(result, "no test ran: all of them are excluded or were skipped");
    strlist_free(&excluded);
    return result;
}

Result *gate(Task *task, Run *run, const ExcludeConfiguration *files) {
    SuiteSpec spec = {0};
    if (!probe_spec(run, files->suite, &spec))
        return NULL;
    Verdict verdict;
    Suite *suite = open_suite(task, run, &spec, files, &verdict);
    Result *result = suite ? gate_suite(task, run, suite, files) : describe_unopened(run, &verdict);
    suite_free(suite);
    verdict_free(&verdict);
    suite_spec_free(&spec);
    return result;
}
