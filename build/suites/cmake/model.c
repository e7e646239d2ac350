/* Finds the categories of a CMake suite. A target belongs to a category by its folder and not by
 * its name, since one category may have dozens of programs. */
#include "build/suites/cmake/model.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/codemodel.h"
#include "build/suites/cmake/layout.h"

static const char *category_of(const Target *target, const Layout *layout) {
    bool test = target->executable && target->artifact &&
                fnmatch(layout->programs, target->name, 0) == 0 &&
                !str_equal(target->name, layout->combined);
    return test ? layout_category_of(layout, target->source_folder) : NULL;
}

static bool add_units(Suite *suite, const Targets *targets, const Layout *layout, Error *error) {
    StrList names = {0};
    vec_each (target, targets)
        if (category_of(target, layout))
            strlist_add(&names, category_of(target, layout));
    strlist_sort(&names);
    vec_each (name, &names)
        suite_add_unit(suite, *name);
    strlist_free(&names);
    return suite->units.count <= MOST_UNITS ||
           fail_input(error, "the suite is over the limit of %d categories", MOST_UNITS);
}

/* `folders` maps absolute source and build folders to their Unit. The nearest one decides. */
static size_t unit_holding(const Suite *suite, const Map *folders, const char *build,
                           const char *path) {
    char *whole = path_join(build, path);
    const Unit *unit = NULL;
    for (char *slash; !unit && (slash = strrchr(whole, '/'));) {
        *slash = '\0';
        unit = map_get(folders, whole);
    }
    free(whole);
    return unit ? (size_t)(unit - suite->units.items) : NO_UNIT;
}

static void add_programs(Suite *suite, CmakeSuite *model, const Targets *targets, Map *folders) {
    const char *source = cache_get(&model->tree.cache, "CMAKE_HOME_DIRECTORY");
    vec_each (target, targets) {
        const char *category = category_of(target, &model->layout);
        bool combined = target->executable && str_equal(target->name, model->layout.combined);
        size_t edge =
            category || combined ? ninja_edge_making(model->tree.graph, target->artifact) : NO_EDGE;
        if (edge == NO_EDGE)
            continue;
        TestProgram program = {NO_UNIT, edge, path_join(model->tree.folder, target->build_folder)};
        if (combined) {
            model->combined = program;
            continue;
        }
        program.unit = suite_find_unit(suite, category);
        Unit *unit = &suite->units.items[program.unit];
        strlist_add(&unit->programs, target->name);
        char *sources = path_join(source, target->source_folder);
        map_put(folders, program.folder, unit);
        map_put(folders, sources, unit);
        free(sources);
        vec_push(&model->programs, program);
    }
}

static void assign_owners(Suite *suite, CmakeSuite *model, const Map *folders) {
    const NinjaGraph *graph = model->tree.graph;
    size_t count = ninja_edge_count(graph);
    model->owners = mem_alloc(count + 1, sizeof *model->owners);
    for (size_t edge = 0; edge < count; edge++) {
        bool compile = ninja_edge_kind(graph, edge) == EDGE_COMPILE;
        size_t unit =
            unit_holding(suite, folders, model->tree.folder, ninja_edge_output(graph, edge));
        if (unit != NO_UNIT) {
            suite->units.items[unit].sources += compile;
            suite->units.items[unit].build_seconds += ninja_edge_seconds(graph, edge);
        } else if (compile && ninja_edge_source(graph, edge)) {
            /* A combined program may compile the categories' sources for itself. */
            unit = unit_holding(suite, folders, model->tree.folder, ninja_edge_source(graph, edge));
        }
        model->owners[edge] = unit;
    }
    vec_each (program, &model->programs) {
        if (model->owners[program->edge] == NO_UNIT)
            suite->units.items[program->unit].build_seconds +=
                ninja_edge_seconds(graph, program->edge);
        model->owners[program->edge] = program->unit;
    }
}

static bool is_built_by_default(const NinjaGraph *graph, const Target *target) {
    char *all = path_join(target->build_folder, "all");
    size_t edge = ninja_edge_making(graph, all);
    StrList defaults = edge == NO_EDGE ? (StrList){0} : ninja_edge_inputs(graph, edge);
    bool built = strlist_has(&defaults, target->artifact);
    strlist_free(&defaults);
    free(all);
    return built;
}

static void add_helpers(const Suite *suite, CmakeSuite *model, const Targets *targets,
                        const Map *folders) {
    vec_each (target, targets) {
        size_t edge =
            target->artifact ? ninja_edge_making(model->tree.graph, target->artifact) : NO_EDGE;
        if (edge == NO_EDGE || edge == model->combined.edge || model_program(model, edge))
            continue;
        char *inside = path_join(target->build_folder, target->name);
        size_t unit = unit_holding(suite, folders, model->tree.folder, inside);
        free(inside);
        if (unit != NO_UNIT && is_built_by_default(model->tree.graph, target)) {
            model->owners[edge] = unit;
            vec_push(&model->helpers, (Goal){edge, unit});
        }
    }
}

static void check_combined(Suite *suite, CmakeSuite *model) {
    if (model->combined.edge == NO_EDGE)
        return;
    StrList objects = ninja_edge_inputs(model->tree.graph, model->combined.edge);
    bool divisible = false;
    vec_each (object, &objects)
        divisible |= model_owner(model, *object) != NO_UNIT;
    strlist_free(&objects);
    if (divisible)
        suite->combined = str_dup(ninja_edge_output(model->tree.graph, model->combined.edge));
    else
        suite->indivisible = str_dup(ninja_edge_output(model->tree.graph, model->combined.edge));
    suite->description.indivisible = str_dup(suite->indivisible);
    suite->description.combined = str_dup(suite->combined);
}

static int by_edge(const void *left, const void *right) {
    size_t a = ((const TestProgram *)left)->edge, b = ((const TestProgram *)right)->edge;
    return (a > b) - (a < b);
}

bool model_discover(Suite *suite, CmakeSuite *model, Error *error) {
    Targets targets = {0};
    Map folders = {0};
    bool read = codemodel_read(model->tree.folder, &targets, error) &&
                add_units(suite, &targets, &model->layout, error);
    if (read) {
        add_programs(suite, model, &targets, &folders);
        if (model->programs.count)
            qsort(model->programs.items, model->programs.count, sizeof(TestProgram), by_edge);
        assign_owners(suite, model, &folders);
        add_helpers(suite, model, &targets, &folders);
        check_combined(suite, model);
    }
    map_free(&folders, NULL);
    codemodel_free(&targets);
    return read;
}

size_t model_owner(const CmakeSuite *model, const char *path) {
    size_t edge = ninja_edge_making(model->tree.graph, path);
    return edge == NO_EDGE ? NO_UNIT : model->owners[edge];
}

const TestProgram *model_program(const CmakeSuite *model, size_t edge) {
    if (!model->programs.count)
        return NULL;
    return bsearch(&(TestProgram){.edge = edge}, model->programs.items, model->programs.count,
                   sizeof(TestProgram), by_edge);
}
