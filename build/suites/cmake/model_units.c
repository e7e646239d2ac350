/* Makes a unit of each folder of the layout, and of each test that lies in no such folder, and says
 * which edges belong to each. */
#include "base/str.h"
#include "build/suites/cmake/model.h"

static size_t unit_at(const Suite *suite, const CmakeSuite *model, const char *path) {
    const char *name = path ? model_category_at(model, path) : NULL;
    return name ? suite_find_unit(suite, name) : NO_UNIT;
}

static bool is_own_category(const CmakeSuite *model, const CtestTest *test) {
    const Target *program = model_program_of(model, test);
    return !model_category_at(model, test->defined_in) &&
           !(program && program->edge == model->combined.edge && model->folders.entries);
}

static bool add_names(Suite *suite, const CmakeSuite *model, const CtestTests *tests,
                      Error *error) {
    StrList names = {0};
    vec_each (target, &model->targets)
        if (target->is_test)
            strlist_add(&names, model_category_at(model, target->folder));
    vec_each (test, tests)
        if (is_own_category(model, test))
            strlist_add(&names, test->spec.name);
    strlist_sort(&names);
    vec_each (name, &names)
        suite_add_unit(suite, *name);
    strlist_free(&names);
    return suite->units.count <= MOST_UNITS ||
           fail_input(error, "the suite is over the limit of %d categories", MOST_UNITS);
}

static bool has_default_test_program(const CmakeSuite *model, const CtestTests *tests) {
    bool has = false;
    vec_each (target, &model->targets)
        has |= target->is_test && target->by_default;
    vec_each (test, tests) {
        const Target *program = model_program_of(model, test);
        has |= program && program->by_default;
    }
    return has;
}

/* With the objects that were compiled for this very target, wherever they lie. */
static void own_target(CmakeSuite *model, size_t edge, size_t group) {
    const NinjaGraph *graph = model->tree.graph;
    char *objects = ninja_edge_variable(graph, edge, "OBJECT_DIR");
    model->owners[edge] = group;
    vec_each (maker, ninja_edge_makers(graph, edge)) {
        char *theirs = ninja_edge_variable(graph, *maker, "OBJECT_DIR");
        if (theirs && str_equal(theirs, objects))
            model->owners[*maker] = group;
        free(theirs);
    }
    free(objects);
}

static void add_folder_owners(Suite *suite, CmakeSuite *model) {
    const NinjaGraph *graph = model->tree.graph;
    for (size_t edge = 0; edge < ninja_edge_count(graph); edge++) {
        model->owners[edge] = unit_at(suite, model, ninja_edge_output(graph, edge));
        /* A combined program may compile the categories' sources for itself. */
        if (model->owners[edge] == NO_UNIT && ninja_edge_kind(graph, edge) == EDGE_COMPILE)
            model->owners[edge] = unit_at(suite, model, ninja_edge_source(graph, edge));
    }
    vec_each (target, &model->targets) {
        size_t unit = unit_at(suite, model, target->folder);
        if (unit == NO_UNIT || target->edge == model->combined.edge)
            continue;
        own_target(model, target->edge, unit);
        if (target->is_test)
            strlist_add(&suite->units.items[unit].programs, target->name);
        if (target->is_test || target->by_default)
            vec_push(&model->goals, (Goal){target->edge, .unit = unit});
    }
}

static void join_group(CmakeSuite *model, size_t unit, size_t group) {
    model->peers[unit] = (Peers){group, model->peers[group].next};
    model->peers[group].next = unit;
}

static void add_test_owners(Suite *suite, CmakeSuite *model, const CtestTests *tests) {
    vec_each (test, tests) {
        const Target *program = model_program_of(model, test);
        if (!program || !is_own_category(model, test) ||
            !(program->by_default || model->builds_excluded))
            continue;
        size_t unit = suite_find_unit(suite, test->spec.name), group = model->owners[program->edge];
        StrList *programs = &suite->units.items[unit].programs;
        if (group == NO_UNIT)
            own_target(model, program->edge, model_group(model, unit));
        else if (!programs->count)
            join_group(model, unit, group);
        strlist_add_once(programs, program->name);
        vec_push(&model->goals, (Goal){program->edge, .unit = unit});
    }
}

/* The combined program's own objects are no part of any category's cost. */
static void add_costs(Suite *suite, const CmakeSuite *model) {
    const NinjaGraph *graph = model->tree.graph;
    Edges goals = {0};
    vec_each (goal, &model->goals)
        vec_push(&goals, goal->edge);
    Bitset *needed = ninja_edges_before(graph, &goals);
    bitset_each (edge, needed) {
        if (model->owners[edge] == NO_UNIT)
            continue;
        Unit *unit = &suite->units.items[model->owners[edge]];
        unit->sources += ninja_edge_kind(graph, edge) == EDGE_COMPILE;
        unit->build_seconds += records_seconds(model->tree.records, edge);
    }
    for (size_t unit = 0; unit < suite->units.count; unit++)
        suite->units.items[unit].sources = suite->units.items[model_group(model, unit)].sources;
    free(needed);
    vec_free(&goals);
}

static void add_extras(CmakeSuite *model) {
    const NinjaGraph *graph = model->tree.graph;
    Edges owned = {0};
    for (size_t edge = 0; edge < ninja_edge_count(graph); edge++)
        if (model->owners[edge] != NO_UNIT && ninja_edge_kind(graph, edge) != EDGE_PHONY)
            vec_push(&owned, edge);
    Bitset *after_owned = ninja_edges_after(graph, &owned);
    Bitset *after_combined = ninja_edges_after(
        graph, &(Edges){&model->combined.edge, model->combined.edge != NO_EDGE, 1});
    vec_each (target, &model->targets)
        if (target->by_default && model->owners[target->edge] == NO_UNIT &&
            !bitset_has(after_combined, target->edge))
            vec_push(&model->extras, (Extra){target->edge, bitset_has(after_owned, target->edge)});
    free(after_combined);
    free(after_owned);
    vec_free(&owned);
}

static void check_combined(Suite *suite, CmakeSuite *model) {
    if (model->combined.edge == NO_EDGE)
        return;
    const char *output = ninja_edge_output(model->tree.graph, model->combined.edge);
    StrList objects = ninja_edge_inputs(model->tree.graph, model->combined.edge);
    bool divisible = false;
    vec_each (object, &objects)
        divisible |= model_owner(model, *object) != NO_UNIT;
    strlist_free(&objects);
    *(divisible ? &suite->combined : &suite->indivisible) = str_dup(output);
    suite->description.indivisible = str_dup(suite->indivisible);
    suite->description.combined = str_dup(suite->combined);
}

bool model_add_units(Suite *suite, CmakeSuite *model, CtestTests *tests, Error *error) {
    if (!model->folders.entries)
        model->combined.edge = NO_EDGE;
    bool added = add_names(suite, model, tests, error);
    model->peers = mem_alloc(suite->units.count + 1, sizeof *model->peers);
    for (size_t unit = 0; unit < suite->units.count; unit++)
        model->peers[unit] = (Peers){unit, NO_UNIT};
    model->builds_excluded = !has_default_test_program(model, tests);
    add_folder_owners(suite, model);
    add_test_owners(suite, model, tests);
    add_costs(suite, model);
    add_extras(model);
    check_combined(suite, model);
    model_set_tests(suite, model, tests);
    return added;
}
