#include "build/suites/cmake/single_steps.h"

#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/build.h"
#include "build/suites/cmake/partial_link.h"

static const CmakeSuite *model_of(const Suite *suite) {
    return suite->own;
}

static const NinjaGraph *graph_of(const Suite *suite) {
    return model_of(suite)->tree.graph;
}

static size_t edge_of(const Suite *suite, const char *target) {
    return ninja_edge_making(graph_of(suite), target);
}

const char *single_step_folder(const Suite *suite) {
    return model_of(suite)->tree.folder;
}

const StrList *single_step_env(const Suite *suite) {
    return &model_of(suite)->tree.env;
}

const char *single_step_tool(const Suite *suite, const char *name) {
    vec_each (file, &model_of(suite)->tree.toolchain.files)
        if (str_equal(path_name(*file), name))
            return *file;
    return NULL;
}

bool single_step_exists(const Suite *suite, const char *target) {
    return edge_of(suite, target) != NO_EDGE;
}

bool single_step_build(Task *task, const Probing *probing, const char *target) {
    Goal goal = {edge_of(probing->suite, target),
                 .unit = model_owner(model_of(probing->suite), target)};
    return build_goals(task, probing, &(Goals){&goal, 1, 1});
}

bool single_step_build_inputs(Task *task, const Probing *probing, const char *target,
                              const Bitset *units) {
    const Suite *suite = probing->suite;
    StrList inputs = partial_link_inputs(model_of(suite), edge_of(suite, target));
    Goals goals = {0};
    vec_each (input, &inputs) {
        size_t owner = model_owner(model_of(suite), *input);
        if (single_step_exists(suite, *input) &&
            (owner == NO_UNIT || model_group_has(model_of(suite), owner, units)))
            vec_push(&goals, (Goal){edge_of(suite, *input), .unit = owner});
    }
    bool built = build_goals(task, probing, &goals);
    vec_free(&goals);
    strlist_free(&inputs);
    return built;
}

StrList single_step_objects(const Suite *suite, const char *target, const Bitset *units) {
    StrList all = ninja_edge_inputs(graph_of(suite), edge_of(suite, target)), objects = {0};
    vec_each (object, &all) {
        size_t owner = model_owner(model_of(suite), *object);
        if (model_group_has(model_of(suite), owner, units))
            strlist_add(&objects, *object);
    }
    strlist_free(&all);
    return objects;
}

StrList single_step_with_shared(const Suite *suite, const char *target, const StrList *chosen) {
    StrList all = ninja_edge_inputs(graph_of(suite), edge_of(suite, target)), objects = {0};
    Map wanted = {0};
    vec_each (object, chosen)
        map_put(&wanted, *object, *object);
    vec_each (object, &all)
        if (model_owner(model_of(suite), *object) == NO_UNIT || map_get(&wanted, *object))
            strlist_add(&objects, *object);
    map_free(&wanted, NULL);
    strlist_free(&all);
    return objects;
}

char *single_step_source(const Suite *suite, const char *object) {
    size_t edge = edge_of(suite, object);
    const char *source = edge != NO_EDGE && ninja_edge_kind(graph_of(suite), edge) == EDGE_COMPILE
                             ? ninja_edge_source(graph_of(suite), edge)
                             : NULL;
    return source ? path_join(single_step_folder(suite), source) : NULL;
}

const char *single_step_program_folder(const Suite *suite, const char *target) {
    const Test *test = model_find_test(model_of(suite), edge_of(suite, target), NULL);
    return test ? test->ctest.spec.folder : single_step_folder(suite);
}

const TestSpec *single_step_test(const Suite *suite, const char *target, const char *name) {
    const Test *test = model_find_test(model_of(suite), edge_of(suite, target), name);
    return test && test->ctest.spec.name ? &test->ctest.spec : NULL;
}

char *single_step_script(const Suite *suite, const char *target) {
    NinjaCommand command = ninja_command(graph_of(suite), edge_of(suite, target));
    char *script = ninja_command_script(&command);
    ninja_command_free(&command);
    return script;
}

char *single_step_link_script(const Suite *suite, const char *target, const StrList *objects,
                              const char *output) {
    return partial_link_script(model_of(suite), edge_of(suite, target), objects, output);
}
