/* Opens the earlier result's suite, and hands each finding to the search that fits it. */
#include "bisect/categories/isolate.h"
#include "bisect/narrow/bundle.h"
#include "bisect/probe/describe.h"
#include "build/suites/cmake/single_steps.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/result/result.h"
#include "classify/classes.h"

static void narrow_finding(Task *task, Narrowed *narrowed) {
    const Suite *suite = narrowed->narrowing->suite;
    bool cmake = suite->spec.kind == &CMAKE_SUITE, running = narrowed_is(narrowed, "stage", "run");
    if (class_blames_machine(json_text_or(narrowed->finding, "class", "")) ||
        json_flag(narrowed->finding, "slow")) {
        narrowed_note(narrowed,
                      "This is no failure of a source or a case, so there is nothing to narrow.");
    } else if (!cmake && suite->spec.kind != &BINARIES_SUITE) {
        json_set_flag(narrowed->finding, "narrowed",
                      json_first(json_get(narrowed->finding, "categories")));
        narrowed_note(narrowed, "This suite has no parts smaller than these.");
    } else if (!narrowed->target || (cmake && !pieces_has(suite, narrowed->target))) {
        narrowed_note(narrowed,
                      "The build has no step that fails so; run `ctsbisect categories` again.");
    } else if (narrowed_is(narrowed, "stage", "compile")) {
        narrow_compile(task, narrowed);
    } else if (running && narrow_cases(task, narrowed)) {
        return;
    } else if (cmake) {
        narrow_objects(task, narrowed);
    } else {
        narrowed_note(narrowed,
                      "It is no Catch2 3 program, and without its build has no smaller parts.");
    }
}

static void write_bundles(Task *task, Narrowing *narrowing, const char *root) {
    for (size_t index = 0; index < narrowing->all.count && !run_halted(task, narrowing->run);
         index++) {
        Narrowed *narrowed = narrowing->all.items[index];
        bool asked = narrowing->run->options->bundle || reduce_applies(narrowed);
        if (!asked || !json_flag(narrowed->finding, "narrowed"))
            continue;
        const Class *class = class_find(json_text_or(narrowed->finding, "class", ""));
        char *folder = narrowing->all.count == 1 ? str_dup(root)
                                                 : str_format("%s/%zu-%s", root, index + 1,
                                                              class ? class->name : "unknown");
        bundle_write(task, narrowed, folder);
        free(folder);
    }
}

static void conclude(Narrowing *narrowing) {
    size_t left = 0;
    bool reducible = false;
    vec_each (narrowed, &narrowing->all) {
        left += !json_flag((*narrowed)->finding, "narrowed");
        reducible |= reduce_applies(*narrowed);
        narrowed_free(*narrowed);
    }
    if (narrowing->all.count && !result_is_inconclusive(narrowing->result))
        json_set_text(narrowing->result, "status", "isolated");
    if (left)
        result_set_inconclusive(narrowing->result, "%zu of the %zu failures could not be narrowed",
                                left, narrowing->all.count);
    if (narrowing->run->options->reduce && !reducible)
        result_add_note(
            narrowing->result,
            "--reduce takes a compiler that fails on one source, and there is none here.");
    vec_free(&narrowing->all);
}

static cJSON *narrow_suite(Task *task, Run *run, Suite *suite, const cJSON *earlier,
                           const char *bundle) {
    Narrowing narrowing = {run, suite, .result = result_new("narrow")};
    json_set(narrowing.result, "suite", json_copy(suite->description));
    json_set_text(narrowing.result, "configuration", run->options->configuration);
    describe_environment(task, narrowing.result, suite, json_flag(earlier, "ran"));
    json_each (finding, json_get(earlier, "findings"))
        narrowed_add(&narrowing, finding);
    for (size_t index = 0; index < narrowing.all.count && !run_halted(task, run); index++) {
        Narrowed *narrowed = narrowing.all.items[index];
        if (narrowed->tried)
            continue;
        narrowed->tried = true;
        progress_phase(run->progress, "narrowing the %s in %s",
                       json_text_or(narrowed->finding, "class", "failure"),
                       narrowed->target ? path_name(narrowed->target) : "the suite");
        narrow_finding(task, narrowed);
    }
    write_bundles(task, &narrowing, bundle);
    conclude(&narrowing);
    return narrowing.result;
}

cJSON *narrow_result(Task *task, Run *run, const cJSON *earlier, const char *bundle) {
    SuiteSpec spec;
    if (!probe_spec(run, &spec))
        return NULL;
    spec.unfiltered = str_equal(json_text(earlier, "command"), "exclude");
    Verdict verdict;
    Suite *suite = probe_open(task, run, &spec, &verdict);
    cJSON *result =
        suite ? narrow_suite(task, run, suite, earlier, bundle) : isolate_unopened(run, &verdict);
    suite_free(suite);
    verdict_free(&verdict);
    suite_spec_free(&spec);
    return result;
}
