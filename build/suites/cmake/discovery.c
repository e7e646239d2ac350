#include "build/suites/cmake/discovery.h"

#include "base/str.h"
#include "build/suites/cmake/build.h"

static bool writes_test_file(const NinjaGraph *graph, size_t edge) {
    StrList outputs = ninja_edge_outputs(graph, edge);
    bool writes = false;
    vec_each (output, &outputs)
        writes |= str_ends(*output, ".cmake");
    strlist_free(&outputs);
    return writes;
}

static Bitset *discovered_programs(const CmakeSuite *model, const CtestTests *tests) {
    Bitset *programs = bitset_new(ninja_edge_count(model->tree.graph));
    vec_each (test, tests) {
        const Target *program = test->discovered ? model_program_of(model, test) : NULL;
        if (program)
            bitset_add(programs, program->edge);
    }
    vec_each (target, &model->targets)
        if (target->kind == TARGET_PROGRAM && target->by_default &&
            writes_test_file(model->tree.graph, target->edge))
            bitset_add(programs, target->edge);
    return programs;
}

static Reaction ignore_step(Task *task, void *self, const Step *step) {
    (void)task, (void)self, (void)step;
    return REACT_GO_ON;
}

static uint64_t pass_on_memory(void *self, Stage stage, const char *target) {
    const Observer *observer = self;
    return observer->peak_memory(observer->self, stage, target);
}

/* A step that fails here is tried again by the survey, which knows whom to blame. */
static bool build_and_list(Task *task, const Probing *probing, const Goals *goals,
                           CtestTests *tests) {
    CmakeSuite *model = probing->suite->own;
    Observer deaf = {(void *)probing->observer, ignore_step, .peak_memory = pass_on_memory};
    build_goals(task, &(Probing){probing->suite, &deaf, probing->error}, goals);
    vec_each (test, tests)
        ctest_test_free(test);
    vec_free(tests);
    return !probing->error->status &&
           ctest_list(task, probing->suite, &model->tree, tests, &model->custom, probing->error);
}

bool discovery_list(Task *task, const Probing *probing, CtestTests *tests) {
    CmakeSuite *model = probing->suite->own;
    if (!ctest_list(task, probing->suite, &model->tree, tests, &model->custom, probing->error))
        return false;
    model->discovered = discovered_programs(model, tests);
    Goals goals = {0};
    bitset_each (edge, model->discovered)
        if (!model_category_at(model, model->programs[edge]->folder)) {
            vec_push(&goals, (Goal){edge, .unit = NO_UNIT});
            bitset_remove(model->discovered, edge);
        }
    bool listed = !goals.count || build_and_list(task, probing, &goals, tests);
    vec_free(&goals);
    return listed;
}

bool discovery_refresh(Task *task, const Probing *probing, const Bitset *units) {
    CmakeSuite *model = probing->suite->own;
    Goals goals = {0};
    bitset_each (edge, model->discovered)
        if (!bitset_count(units) || model_group_has(model, model->owners[edge], units)) {
            vec_push(&goals, (Goal){edge, .unit = NO_UNIT});
            bitset_remove(model->discovered, edge);
        }
    CtestTests tests = {0};
    if (goals.count && build_and_list(task, probing, &goals, &tests))
        model_set_tests(probing->suite, model, &tests);
    vec_free(&goals);
    return !probing->error->status;
}
