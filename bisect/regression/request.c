/* Carries out a request. A search of toolchains may be followed by one of the compiler's commits,
 * between the guilty toolchain and the one before it. */
#include "bisect/regression/request.h"

#include "base/str.h"
#include "bisect/regression/given_failures.h"
#include "bisect/regression/hunt.h"

static void take_commit(Finding *finding, const Result *commits) {
    vec_each_pointer (traced, &commits->findings) {
        if (!str_equal(traced->signature, finding->signature))
            continue;
        strlist_add_all(&finding->regression.evidence, &traced->regression.evidence);
        strlist_add_all(&finding->notes, &traced->notes);
        finding->regression.commit = str_dup(traced->regression.commit);
        finding->regression.culprit = struct_copy(&CULPRIT_TYPE, traced->regression.culprit);
    }
}

static bool is_blamed_on(const Finding *finding, const char *toolchain) {
    return str_equal(finding->regression.toolchain, toolchain);
}

/* The toolchain stays a right answer if its commits cannot be searched, so that is only noted. */
static void search_commits_of(Task *task, Run run, HuntRequest request, Result *result,
                              const char *toolchain, const char *range) {
    RegressionSettings settings = *request.settings;
    settings.toolchain_fetch = NULL;
    settings.skips = (StrList){0};
    Findings findings = {0};
    vec_each_pointer (finding, &result->findings)
        if (is_blamed_on(finding, toolchain)) {
            vec_push(&findings, finding_copy(finding));
            struct_clear(&REGRESSION_TYPE, &findings.items[findings.count - 1]->regression);
        }
    StrList operands = {0};
    strlist_add(&operands, range);
    request.searched = SEARCHED_COMMITS;
    request.settings = &settings;
    request.operands = &operands;
    request.findings = &findings;
    Error error = {0};
    run.error = &error;
    Result *commits = hunt_run(task, &run, &request, &(Map){0});
    const char *problem = error.status ? error.message : commits ? commits->reason : NULL;
    if (problem)
        result_add_note(result, "The commits of %s were not searched to the end: %s", toolchain,
                        problem);
    else
        result_clear_next(result);
    vec_each_pointer (finding, &result->findings)
        if (commits && is_blamed_on(finding, toolchain))
            take_commit(finding, commits);
    result_free(commits);
    strlist_free(&operands);
    findings_free(&findings);
}

static Result *search_toolchains(Task *task, Run *run, const HuntRequest *request) {
    const RegressionSettings *given = request->settings;
    if (given->toolchain_build && !given->repo) {
        error_set(EXIT_BAD_INPUT, run->error,
                  "--toolchain-build needs --repo, the compiler's repository");
        return NULL;
    }
    RegressionSettings settings = *given;
    settings.toolchain_build = NULL;
    HuntRequest installed = *request;
    installed.settings = &settings;
    Map ranges = {0};
    Result *result = hunt_run(task, run, &installed, &ranges);
    vec_each (toolchain, request->operands)
        if (given->toolchain_build && map_get(&ranges, *toolchain) && !run_halted(task, run))
            search_commits_of(task, *run, *request, result, *toolchain,
                              map_get(&ranges, *toolchain));
    map_free(&ranges, free);
    return result;
}

Result *hunt_regressions(Task *task, Run *run, void *context) {
    const HuntRequest *request = context;
    ProbeSettings probe = *run->probe;
    probe.run |= given_failures_need_running(request->findings);
    Run own = *run;
    own.probe = &probe;
    if (request->searched == SEARCHED_TOOLCHAINS)
        return search_toolchains(task, &own, request);
    Map ranges = {0};
    Result *result = hunt_run(task, &own, request, &ranges);
    map_free(&ranges, free);
    return result;
}
