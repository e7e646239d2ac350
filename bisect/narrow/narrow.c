/* Opens the earlier result's suite, hands each finding to the search that fits it, and then looks
 * for the cause inside the toolchain. */
#include "bisect/narrow/narrow.h"
#include "bisect/narrow/bundle/bundle.h"
#include "bisect/narrow/commands.h"
#include "bisect/narrow/driver/failing_pass.h"
#include "bisect/narrow/driver/failing_tool.h"
#include "bisect/narrow/reduce/ptx_search.h"
#include "bisect/narrow/wrong_code/mixed_objects.h"
#include "bisect/probe/describe.h"
#include "build/suites/cmake/single_steps.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/result/result.h"

static bool only_ctest_starts_it(const Narrowing *narrowing) {
    const TestSpec *test =
        single_step_test(narrowing->session->suite, narrowing->target, narrowing->finding->test);
    return test && test->ctest_words.count;
}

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
    } else if (running && cmake && only_ctest_starts_it(narrowing)) {
        narrowing_note(narrowing, "Only ctest can start this test, so its parts cannot be tried.");
    } else if (running && narrow_cases(task, narrowing)) {
        return;
    } else if (cmake) {
        narrow_objects(task, narrowing);
    } else {
        narrowing_note(narrowing,
                       "It lists no test cases, and without its build has no smaller parts.");
    }
}

/* What is made of a narrowed finding. Either may be NULL. */
typedef struct {
    ToolCall *call;
    Bundle *bundle;
} Reproducer;

static bool is_of_build(const Narrowing *narrowing) {
    return narrowing_done(narrowing) && narrowing->session->suite->spec.kind == &CMAKE_SUITE;
}

/* Finding the tool that hangs costs another wait, so that is done only for a bundle. */
static bool has_tool_at_fault(const Narrowing *narrowing) {
    const NarrowSettings *settings = narrowing->session->settings;
    return narrowing_blames_tool(narrowing) ||
           (finding_is(narrowing->finding, "timeout") && narrowing->finding->stage != STAGE_RUN &&
            (settings->bundle || settings->reduce));
}

/* A link of device code runs compilers too, and they report a missing symbol as a linker would. */
static bool may_be_device_link(const Finding *finding) {
    return finding->stage == STAGE_LINK && !finding_is(finding, "timeout") &&
           !word_starts_among(str_or(finding->tool, ""), "ld lld mold gold collect2");
}

static ToolCall *find_tool(Task *task, Narrowing *narrowing) {
    bool at_fault = has_tool_at_fault(narrowing);
    if (!is_of_build(narrowing) || !(at_fault || may_be_device_link(narrowing->finding)))
        return NULL;
    progress_phase(narrowing->session->run->progress, "finding the tool that fails in %s",
                   path_name(narrowing->target));
    ToolCall *call = failing_tool_find(task, narrowing);
    if (!at_fault && call && call->kind == INPUT_OTHER) {
        tool_call_free(call);
        return NULL;
    }
    if (call && !narrowing->finding->tool)
        narrowing->finding->tool = str_dup(path_name(call->words.items[0]));
    if (call && call->kind == INPUT_PTX)
        ptx_name_kernels(task, narrowing, call);
    else if (call && call->kind == INPUT_LLVM)
        failing_pass_name(task, narrowing, call);
    else if (!call && at_fault && !run_halted(task, narrowing->session->run))
        narrowing_note(narrowing, "No one tool of the toolchain showed it alone.");
    return call;
}

static bool is_reducible(const Narrowing *narrowing, const Reproducer *reproducer) {
    return narrowing->session->settings->reduce && reproducer->call &&
           reproducer->call->kind != INPUT_OTHER;
}

static void make_reproducer(Task *task, Narrowing *narrowing, Reproducer *reproducer,
                            const char *folder) {
    const NarrowSession *session = narrowing->session;
    if (is_of_build(narrowing) && narrowing->by_cases)
        narrow_objects_of_cases(task, narrowing);
    reproducer->call = find_tool(task, narrowing);
    if (!narrowing_done(narrowing) || run_halted(task, session->run) ||
        !(session->settings->bundle || is_reducible(narrowing, reproducer)))
        return;
    reproducer->bundle = bundle_write(task, narrowing, reproducer->call, folder);
    bundle_describe(reproducer->bundle);
}

static void go_deeper(Task *task, Narrowing *narrowing, const Reproducer *reproducer,
                      const char *twin_folder) {
    if (reproducer->bundle && is_reducible(narrowing, reproducer))
        bundle_reduce(task, reproducer->bundle, reproducer->call);
    else if (is_of_build(narrowing) && narrowing->finding->stage == STAGE_RUN)
        wrong_code_isolate(task, narrowing, twin_folder);
    if (!reproducer->bundle)
        return;
    bundle_compare_with_good(task, reproducer->bundle);
    bundle_describe(reproducer->bundle);
}

static bool is_same_step(const Narrowing *one, const Narrowing *other) {
    return one->finding->stage != STAGE_RUN && narrowing_done(one) && narrowing_done(other) &&
           one->target && str_equal(one->target, other->target) &&
           str_equal(one->finding->signature, other->finding->signature) &&
           str_equal(DIGEST(key_list(&one->objects)).hex, DIGEST(key_list(&other->objects)).hex);
}

/* Several categories may share a compile or link that fails. It is packed and reduced only for the
 * first of them, which this returns to the others. */
static const Narrowing *earlier_of_same_step(const NarrowSession *session, size_t at) {
    for (size_t earlier = 0; earlier < at; earlier++)
        if (is_same_step(session->all.items[earlier], session->all.items[at]))
            return session->all.items[earlier];
    return NULL;
}

static void take_answers(Finding *finding, const Finding *from) {
    Narrowed *copy = struct_copy(&NARROWED_TYPE, &from->narrow);
    struct_clear(&NARROWED_TYPE, &finding->narrow);
    finding->narrow = *copy;
    free(copy);
    str_set(&finding->tool, str_dup(from->tool));
    str_set(&finding->function, str_dup(from->function));
    str_set(&finding->pass, str_dup(from->pass));
}

/* Reductions and the search for wrong code can take any time, so every bundle is written before
 * the first of them starts. */
static void look_inside(Task *task, NarrowSession *session, const char *root) {
    size_t count = session->all.count;
    Reproducer *reproducers = mem_alloc(count, sizeof *reproducers);
    bool reducible = false;
    for (size_t at = 0; at < count && !run_halted(task, session->run); at++) {
        if (earlier_of_same_step(session, at))
            continue;
        Narrowing *narrowing = session->all.items[at];
        char *folder = count == 1
                           ? str_dup(root)
                           : str_format("%s/%zu-%s", root, at + 1, narrowing_class(narrowing));
        make_reproducer(task, narrowing, &reproducers[at], folder);
        reducible |= is_reducible(narrowing, &reproducers[at]);
        free(folder);
    }
    Scratch twins = scratch_new(session);
    for (size_t at = 0; at < count; at++) {
        const Narrowing *earlier = earlier_of_same_step(session, at);
        if (earlier)
            take_answers(session->all.items[at]->finding, earlier->finding);
        else if (!run_halted(task, session->run))
            go_deeper(task, session->all.items[at], &reproducers[at], twins.folder);
        bundle_free(reproducers[at].bundle);
        tool_call_free(reproducers[at].call);
    }
    scratch_free(&twins);
    if (session->settings->reduce && !reducible && !run_halted(task, session->run))
        result_add_note(session->result,
                        "--reduce takes a tool of the toolchain that fails on PTX, LLVM IR, SPIR-V "
                        "or one source, and there is none here.");
    free(reproducers);
}

static void conclude(NarrowSession *session) {
    size_t left = 0;
    vec_each (narrowing, &session->all) {
        left += !narrowing_done((*narrowing));
        narrowing_free(*narrowing);
    }
    if (session->all.count && session->result->status != RESULT_INCONCLUSIVE)
        session->result->status = RESULT_ISOLATED;
    if (left)
        result_set_inconclusive(session->result, "%zu of the %zu failures could not be narrowed",
                                left, session->all.count);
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
    look_inside(task, &session, request->folder);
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
