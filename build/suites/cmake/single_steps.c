#include "build/suites/cmake/single_steps.h"
#include "build/suites/cmake/drive.h"
#include "build/suites/cmake/model.h"

#include "base/path.h"
#include "base/str.h"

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
    return &model_of(suite)->env;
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
    Goal goal = {edge_of(probing->suite, target), model_owner(model_of(probing->suite), target)};
    return drive_goals(task, probing, &(Goals){&goal, 1, 1}, NULL);
}

bool single_step_build_inputs(Task *task, const Probing *probing, const char *target,
                              const Bitset *units) {
    const Suite *suite = probing->suite;
    StrList inputs = ninja_edge_inputs(graph_of(suite), edge_of(suite, target));
    StrList libraries = ninja_edge_prerequisites(graph_of(suite), edge_of(suite, target));
    strlist_add_all(&inputs, &libraries);
    Goals goals = {0};
    vec_each (input, &inputs) {
        size_t owner = model_owner(model_of(suite), *input);
        if (single_step_exists(suite, *input) && (owner == NO_UNIT || bitset_has(units, owner)))
            vec_push(&goals, (Goal){edge_of(suite, *input), owner});
    }
    bool built = drive_goals(task, probing, &goals, NULL);
    vec_free(&goals);
    strlist_free(&libraries);
    strlist_free(&inputs);
    return built;
}

StrList single_step_objects(const Suite *suite, const char *target, const Bitset *units) {
    StrList all = ninja_edge_inputs(graph_of(suite), edge_of(suite, target)), objects = {0};
    vec_each (object, &all) {
        size_t owner = model_owner(model_of(suite), *object);
        if (owner != NO_UNIT && bitset_has(units, owner))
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
    const CmakeSuite *model = model_of(suite);
    size_t edge = edge_of(suite, target);
    const TestProgram *program =
        edge == model->combined.edge ? &model->combined : model_program(model, edge);
    return program ? program->folder : model->tree.folder;
}

static char *script_of(NinjaCommand command) {
    char *script = drive_script(&command);
    ninja_command_free(&command);
    return script;
}

char *single_step_script(const Suite *suite, const char *target) {
    return script_of(ninja_command(graph_of(suite), edge_of(suite, target)));
}

char *single_step_link_script(const Suite *suite, const char *target, const StrList *objects,
                              const char *output) {
    return script_of(
        ninja_relink_command(graph_of(suite), edge_of(suite, target), objects, output));
}
