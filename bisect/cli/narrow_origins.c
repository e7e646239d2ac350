#include "bisect/cli/narrow_origins.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/cli/invocation.h"
#include "bisect/result/result.h"

static Result *read_newest(const char *state, Error *error) {
    static const char *const SEARCHES[] = {"categories", "exclude", "gate",
                                           "triage",     "commits", "toolchains"};
    const char *newest = SEARCHES[0];
    for (size_t i = 1; i < COUNT_OF(SEARCHES); i++)
        if (result_time(state, SEARCHES[i]) > result_time(state, newest))
            newest = SEARCHES[i];
    return result_read_last(state, newest, error);
}

static void copy_culprit(Regression *to, const Regression *from) {
    if (from->commit)
        str_set(&to->commit, str_dup(from->commit));
    if (from->toolchain)
        str_set(&to->toolchain, str_dup(from->toolchain));
    if (from->culprit) {
        struct_free(&CULPRIT_TYPE, to->culprit);
        to->culprit = struct_copy(&CULPRIT_TYPE, from->culprit);
    }
}

/* A hunt names a toolchain only after it has seen the one before it to be free of the failure. */
static char *toolchain_before(const Result *search, const char *first_bad) {
    const ProbeSummary *bad = NULL;
    vec_each_pointer (probe, &search->probes)
        if (first_bad && probe->placed && str_equal(probe->candidate, first_bad))
            bad = probe;
    vec_each_pointer (probe, &search->probes)
        if (bad && probe->placed && probe->position + 1 == bad->position)
            return str_dup(probe->candidate);
    return NULL;
}

static void take_answer(Finding *finding, const Finding *traced, const Result *search) {
    copy_culprit(&finding->regression, &traced->regression);
    if (traced->regression.toolchain)
        str_set(&finding->narrow.good_toolchain,
                toolchain_before(search, traced->regression.toolchain));
}

/* Gives each finding the commit or toolchain that the last such search traced its signature to. */
static void add_culprits(Findings *findings, const char *state, const char *command) {
    Result *search = result_read_last(state, command, &(Error){0});
    if (search && !(search->range && search->range->find_fix))
        vec_each_pointer (traced, &search->findings)
            vec_each_pointer (finding, findings)
                if ((traced->regression.commit || traced->regression.toolchain) &&
                    str_equal(traced->signature, finding->signature))
                    take_answer(finding, traced, search);
    result_free(search);
}

/* What a commit search said of its range is dropped, since the new result has no range. */
static Finding *carried_finding(const Finding *earlier, const char *folder) {
    Finding *finding = finding_copy(earlier);
    struct_clear(&REGRESSION_TYPE, &finding->regression);
    strlist_free(&finding->notes);
    if (finding->log)
        str_set(&finding->log, path_join(folder, finding->log));
    if (finding->reproduce)
        str_set(&finding->reproduce, path_join(folder, finding->reproduce));
    return finding;
}

static bool is_asked_for(const Finding *finding, const StrList *names) {
    vec_each_pointer (name, names)
        if (strlist_has(&finding->categories, name))
            return true;
    return !names->count;
}

static bool check_names(const Result *result, const StrList *names, Error *error) {
    StrList failing = {0};
    vec_each_pointer (finding, &result->findings)
        strlist_add_all(&failing, &finding->categories);
    strlist_sort(&failing);
    char *all = strlist_join(&failing, ", ");
    vec_each_pointer (name, names)
        if (!strlist_has(&failing, name))
            error_set(EXIT_BAD_INPUT, error,
                      "no failure of the last result is in %.200s; those that fail are: %.1000s",
                      name, failing.count ? all : "none");
    free(all);
    strlist_free(&failing);
    return !error->status;
}

/* Replaces each NAME=VALUE that holds {toolchain} with what the result recorded for that name. */
static void fill_in_toolchain(StrList *variables, const Environment *recorded) {
    vec_each (variable, variables) {
        size_t length = strcspn(*variable, "=") + 1;
        if (recorded && strstr(*variable, "{toolchain}"))
            vec_each_pointer (known, &recorded->variables)
                if (strncmp(known, *variable, length) == 0)
                    str_set(variable, str_dup(known));
    }
}

/* `commits` and `toolchains` leave the failing end of their range built in a folder of their own.
 */
static bool use_failing_build(SuiteSettings *suite, const Result *result, const char *folder,
                              Error *error) {
    if (!result->suite || !result->suite->build)
        return fail_input(error, "the last search was no CMake suite's, and has no smaller parts; "
                                 "run `ctsbisect categories` first");
    str_set(&suite->build, path_join(folder, result->suite->build));
    str_set(&suite->source, NULL);
    strlist_free(&suite->arguments);
    fill_in_toolchain(&suite->env, result->environment);
    fill_in_toolchain(&suite->run_env, result->environment);
    return true;
}

/* `part` is one configuration of `whole`, or `whole` itself. */
static bool add_origin(Origins *origins, const Options *typed, const Result *whole,
                       const Result *part, Error *error) {
    const char *chosen = typed->run.configuration;
    if (chosen && !str_equal(chosen, part->configuration))
        return true;
    Invocation invocation = whole->invocation ? *whole->invocation : (Invocation){0};
    const char *folder = invocation.folder ? invocation.folder : ".";
    Origin origin = {.ran = part->ran == FLAG_TRUE,
                     .unfiltered = str_equal(part->command, "exclude")};
    vec_each_pointer (finding, &part->findings)
        if (is_asked_for(finding, &typed->operands))
            vec_push(&origin.findings, carried_finding(finding, folder));
    add_culprits(&origin.findings, typed->run.state, "triage");
    add_culprits(&origin.findings, typed->run.state, "toolchains");
    add_culprits(&origin.findings, typed->run.state, "commits");
    if (!origin.findings.count || !options_inherit(&origin.options, typed, &invocation.words,
                                                   folder, part->configuration, error)) {
        findings_free(&origin.findings);
        return !error->status;
    }
    bool searched_range =
        str_equal(whole->command, "commits") || str_equal(whole->command, "toolchains");
    bool usable = !searched_range || use_failing_build(&origin.options.suite, part, folder, error);
    vec_push(origins, origin);
    return usable;
}

bool origins_load(Origins *origins, const Options *typed, Error *error) {
    Result *result = read_newest(typed->run.state, error);
    if (!result)
        return false;
    bool loaded = check_names(result, &typed->operands, error);
    vec_each_pointer (part, &result->configurations)
        loaded = loaded && add_origin(origins, typed, result, part, error);
    if (!result->configurations.count)
        loaded = loaded && add_origin(origins, typed, result, result, error);
    result_free(result);
    return loaded;
}

void origins_free(Origins *origins) {
    vec_each (origin, origins) {
        options_free(&origin->options);
        findings_free(&origin->findings);
    }
    vec_free(origins);
}
