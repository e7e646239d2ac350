/* Opens the earlier result's suite, and hands each finding to the search that fits it. */
#include "bisect/narrow/narrow.h"
#include "bisect/narrow/bundle.h"
#include "bisect/probe/describe.h"
#include "build/suites/cmake/single_steps.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/result/result.h"

static void narrow_finding(Task *task, Narrowing *narrowing) {
    const Suite *suite = narrowing->session->suite;
    bool cmake = suite->spec.kind == &CMAKE_SUITE, running = narrowing->finding->stage == STAGE_RUN;
    if (class_blames_machine(narrowing_class(narrowing)) || narrowing->finding->slow) {
        narrowing_note(narrowing,
                       "This is no failure of a source or a case, so there is nothing to narrow.");
    } else if (!cmake && suite->spec.kind != &BINARIES_SUITE) {
        narrowing->finding->narrow.narrowed = optional_flag(narrowing->finding->categories.count);
        narrowing_note(narrowing, "This suite has no parts smaller than these.");
    } else if (!narrowing->target || (cmake && !single_step_exists(suite, narrowing->target))) {
        narrowing_note(narrowing,
                       "The build has no step that fails so; run `ctsbisect categories` again.");
    } else if (narrowing->finding->stage == STAGE_COMPILE) {
        narrow_compile(task, narrowing);
    } else if (running && narrow_cases(task, narrowing)) {
        return;
    } else if (cmake) {
        narrow_objects(task, narrowing);
    } else {
        narrowing_note(narrowing,
                       "It is no Catch2 3 program, and without its build has no smaller parts.");
    }
}

static void write_bundles(Task *task, NarrowSession *session, const char *root) {
    for (size_t index = 0; index < session->all.count && !run_halted(task, session->run); index++) {
        Narrowing *narrowing = session->all.items[index];
        bool asked = session->settings->bundle || reduce_applies(narrowing);
        if (!asked || !narrowing_done(narrowing))
            continue;
        char *folder = session->all.count == 1
                           ? str_dup(root)
                           : str_format("%s/%zu-%s", root, index + 1, narrowing_class(narrowing));
        bundle_write(task, narrowing, folder);
        free(folder);
    }
}

static void conclude(NarrowSession *session) {
    size_t left = 0;
    bool reducible = false;
    vec_each (narrowing, &session->all) {
        left += !narrowing_done((*narrowing));
        reducible |= reduce_applies(*narrowing);
        narrowing_free(*narrowing);
    }
    if (session->all.count && session->result->status != RESULT_INCONCLUSIVE)
        session->result->status = RESULT_ISOLATED;
    if (left)
        result_set_inconclusive(session->result, "%zu of the %zu failures could not be narrowed",
                                left, session->all.count);
    if (session->settings->reduce && !reducible)
        result_add_note(
            session->result,
            "--reduce takes a compiler that fails on one source, and there is none here.");
    vec_free(&session->all);
}

static Result *narrow_suite(Task *task, Run *run, Suite *suite, const NarrowRequest *request) {
    NarrowSession session = {run, suite, &request->settings, .result = result_new("narrow")};
    session.result->suite = struct_copy(&SUITE_DESCRIPTION_TYPE, &suite->description);
    session.result->configuration = str_dup(run->settings->configuration);
    describe_environment(task, session.result, suite, request->ran);
    vec_each_pointer (finding, request->findings)
        narrowing_add(&session, finding);
    for (size_t index = 0; index < session.all.count && !run_halted(task, run); index++) {
        Narrowing *narrowing = session.all.items[index];
        if (narrowing->tried)
            continue;
        narrowing->tried = true;
        progress_phase(run->progress, "narrowing the %s in %s", narrowing_class(narrowing),
                       narrowing->target ? path_name(narrowing->target) : "the suite");
        narrow_finding(task, narrowing);
    }
    write_bundles(task, &session, request->folder);
    conclude(&session);
    return session.result;
}

Result *narrow_findings(Task *task, Run *run, const NarrowRequest *request) {
    SuiteSpec spec;
    if (!probe_spec(run, request->suite, &spec))
        return NULL;
    spec.unfiltered = request->unfiltered;
    Verdict verdict;
    Suite *suite = probe_open(task, run, &spec, &verdict);
    Result *result =
        suite ? narrow_suite(task, run, suite, request) : describe_unopened(run, &verdict);
    suite_free(suite);
    verdict_free(&verdict);
    suite_spec_free(&spec);
    return result;
}
