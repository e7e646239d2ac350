#include "bisect/narrow/test_start.h"

#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/single_steps.h"

static void take_test(TestStart *start, const TestSpec *test, bool relinked) {
    start->test = *test;
    start->test.command = (StrList){0};
    start->test.ctest_script = relinked ? NULL : test->ctest_script;
    vec_each_pointer (word, &test->command) {
        bool is_program = *word == '/' && str_equal(path_name(word), path_name(start->path));
        strlist_add(&start->test.command, relinked && is_program ? start->path : word);
    }
    start->program.test = &start->test;
    start->program.folder = test_spec_folder(test);
}

static const TestRun *listed_run(const Narrowing *narrowing, const char *path) {
    vec_each (run, &narrowing->session->suite->test_list.runs)
        if (test_run_starts(run, path) && str_equal(run->name, narrowing->finding->run))
            return run;
    return NULL;
}

TestStart *test_start_new(const Narrowing *narrowing, const char *path, const char *making) {
    const Suite *suite = narrowing->session->suite;
    const char *target = narrowing->target;
    bool builds = suite->spec.kind->builds;
    TestStart *start = mem_alloc(1, sizeof *start);
    start->path =
        path_join(builds ? single_step_folder(suite) : suite->spec.source, str_or(path, target));
    start->program =
        (Program){NO_UNIT,
                  target,
                  start->path,
                  builds ? single_step_program_folder(suite, target) : suite->spec.source,
                  making,
                  narrowing->by_cases ? &narrowing->finding->cases : NULL,
                  .run = listed_run(narrowing, start->path)};
    const TestSpec *test =
        builds ? single_step_test(suite, target, narrowing->finding->test) : NULL;
    if (test)
        take_test(start, test, path != NULL);
    return start;
}

void test_start_free(TestStart *start) {
    if (!start)
        return;
    strlist_free(&start->test.command);
    free(start->path);
    free(start);
}

static void run_program(Task *task, const Probing *probing, void *argument) {
    Step step;
    program_run(task, probing, &(DeviceCheck){.found = true}, argument, &step);
}

Verdict test_start_probe(Task *task, NarrowSession *session, const Program *program) {
    Program copy = *program;
    return probe_with(task, session->run, session->suite, run_program, &copy);
}
