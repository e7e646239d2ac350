/* Ties each test to its category, to the targets that it needs, and to the tests around it. */
#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/model.h"

/* CMake may know the build folder by a path that leads through a link. */
static size_t edge_at(const CmakeSuite *model, const char *path) {
    size_t edge = *path == '/' ? ninja_edge_making(model->tree.graph, path) : NO_EDGE;
    if (edge == NO_EDGE && *path == '/') {
        char *real = path_absolute(path);
        edge = ninja_edge_making(model->tree.graph, real);
        free(real);
    }
    return edge;
}

/* A file may be a whole word, or follow an equals sign, as in -DPROGRAM=FILE. */
static const char *file_in(const char *word) {
    return *word != '/' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
}

static void add_named_edges(const CmakeSuite *model, const CtestTest *test, const StrList *words,
                            Edges *edges) {
    vec_each_pointer (word, words) {
        const char *value = file_in(word);
        char *path = strchr(value, '/') ? path_join(test->spec.folder, value) : NULL;
        size_t edge = path ? edge_at(model, path) : NO_EDGE;
        if (edge != NO_EDGE && ninja_edge_kind(model->tree.graph, edge) != EDGE_PHONY)
            vec_push(edges, edge);
        free(path);
    }
}

/* Until a program has been asked for its cases, one test named PROGRAM_NOT_BUILT stands for them.
 */
static const Target *program_of_placeholder(const CmakeSuite *model, const CtestTest *test) {
    const char *name = test->spec.name, *end = strstr(name, "_NOT_BUILT");
    for (size_t i = 0; end && i < model->targets.count; i++) {
        const Target *target = &model->targets.items[i];
        if (target->kind == TARGET_PROGRAM && strlen(target->name) == (size_t)(end - name) &&
            str_starts(name, target->name))
            return target;
    }
    return NULL;
}

const Target *model_program_of(const CmakeSuite *model, const CtestTest *test) {
    Edges edges = {0};
    add_named_edges(model, test, &test->spec.command, &edges);
    const Target *program = NULL;
    vec_each (edge, &edges)
        program = program ? program : model->programs[*edge];
    vec_free(&edges);
    return program ? program : program_of_placeholder(model, test);
}

/* The SYCL-CTS passes --device with no value unless SYCL_CTS_CTEST_DEVICE is set. ctest cannot run
 * it then, and its users start the programs themselves. */
static bool lacks_device(const CtestTest *test) {
    vec_each (word, &test->spec.command)
        if (str_equal(*word, "--device") && (!word[1] || !*word[1] || str_starts(word[1], "--")))
            return true;
    return false;
}

static Test bare_test(const CmakeSuite *model, size_t edge, size_t unit) {
    Test test = {.unit = unit, .edge = edge};
    test.ctest.spec.folder = path_join(model->tree.folder, model->programs[edge]->folder);
    path_normalise(test.ctest.spec.folder);
    return test;
}

static void free_test(Test *test) {
    ctest_test_free(&test->ctest);
    vec_free(&test->needs);
    vec_free(&test->after);
    vec_free(&test->setups);
    vec_free(&test->cleanups);
}

void model_free_tests(CmakeSuite *model) {
    vec_each (test, &model->tests)
        free_test(test);
    vec_free(&model->tests);
    free_test(&model->combined);
    model->combined = (Test){.edge = model->combined.edge};
}

/* What ties tests to edges while they are added. */
typedef struct {
    const Suite *suite;
    CmakeSuite *model;
    size_t all;
    Bitset *defaults;      /* edges */
    Bitset *known;         /* the groups that have a test in ctest */
    size_t *first_program; /* for each unit, an edge or NO_EDGE */
} Assignment;

static Test test_of(const Assignment *assignment, const CtestTest *listed, const Target *program) {
    const CmakeSuite *model = assignment->model;
    const char *category = model_category_at(model, listed->defined_in);
    Test test = {*listed,
                 .unit = suite_find_unit(assignment->suite, str_or(category, listed->spec.name))};
    if (program && (program->by_default || model->builds_excluded)) {
        test.edge = program->edge;
    } else if (category && assignment->first_program[test.unit] != NO_EDGE) {
        test.kind = TEST_OF_FOLDER;
        test.edge = assignment->first_program[test.unit];
    } else {
        test.kind = TEST_OF_BUILD;
        test.edge = assignment->all;
    }
    Edges named = {0};
    add_named_edges(model, listed, &listed->spec.command, &named);
    add_named_edges(model, listed, &listed->spec.env, &named);
    add_named_edges(model, listed, &listed->spec.required_files, &named);
    vec_each (edge, &named)
        if (bitset_has(assignment->defaults, *edge) || model->builds_excluded)
            vec_push(&test.needs, *edge);
    vec_free(&named);
    return test;
}

static void add_data(const CmakeSuite *model, const TestSpec *test, Unit *unit) {
    const StrList *lists[] = {&test->command, &test->env, &test->required_files};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each_pointer (word, lists[i]) {
            char *path = path_join(test->folder, file_in(word));
            path_normalise(path);
            if (!path_below(path, model->tree.folder))
                strlist_add(&unit->data, path);
            free(path);
        }
}

static void add_listed(Assignment *assignment, CtestTest *listed) {
    CmakeSuite *model = assignment->model;
    const Target *program = model_program_of(model, listed);
    Test test = test_of(assignment, listed, program);
    bool is_combined = program && program->edge == model->combined.edge;
    bool usable = test.edge != NO_EDGE && !(program && program->is_test && lacks_device(listed));
    if (is_combined && !lacks_device(listed) && !model->combined.ctest.spec.name) {
        free_test(&model->combined);
        model->combined = test;
        model->combined.edge = program->edge;
        model->combined.unit = NO_UNIT;
    } else if (!is_combined && usable && test.unit != NO_UNIT) {
        if (test.kind == TEST_OF_PROGRAM && model->owners[test.edge] != NO_UNIT)
            bitset_add(assignment->known, model->owners[test.edge]);
        add_data(model, &test.ctest.spec, &assignment->suite->units.items[test.unit]);
        vec_push(&model->tests, test);
    } else {
        free_test(&test);
    }
}

static void add_index(Map *map, const char *name, size_t index) {
    TestIndices *indices = map_get(map, name);
    if (!indices)
        map_put(map, name, indices = mem_alloc(1, sizeof *indices));
    vec_push(indices, index);
}

static void add_indices_of(const Map *map, const StrList *names, TestIndices *into) {
    vec_each (name, names) {
        const TestIndices *indices = map_get(map, *name);
        for (size_t i = 0; indices && i < indices->count; i++)
            vec_push(into, indices->items[i]);
    }
}

static void free_indices(void *indices) {
    vec_free((TestIndices *)indices);
    free(indices);
}

static void connect_tests(CmakeSuite *model) {
    Map by_name = {0}, setups = {0}, cleanups = {0};
    for (size_t index = 0; index < model->tests.count; index++) {
        const CtestTest *test = &model->tests.items[index].ctest;
        add_index(&by_name, test->spec.name, index);
        vec_each (fixture, &test->fixtures_set_up)
            add_index(&setups, *fixture, index);
        vec_each (fixture, &test->fixtures_cleaned_up)
            add_index(&cleanups, *fixture, index);
    }
    vec_each (test, &model->tests) {
        add_indices_of(&by_name, &test->ctest.depends, &test->after);
        add_indices_of(&setups, &test->ctest.fixtures_required, &test->setups);
        add_indices_of(&cleanups, &test->ctest.fixtures_required, &test->cleanups);
    }
    map_free(&by_name, free_indices);
    map_free(&setups, free_indices);
    map_free(&cleanups, free_indices);
}

void model_set_tests(const Suite *suite, CmakeSuite *model, CtestTests *tests) {
    const NinjaGraph *graph = model->tree.graph;
    size_t all = ninja_edge_making(graph, "all"), units = suite->units.count;
    Assignment assignment = {suite,
                             model,
                             all,
                             ninja_edges_before(graph, &(Edges){&all, all != NO_EDGE, 1}),
                             bitset_new(units),
                             mem_alloc(units + 1, sizeof(size_t))};
    for (size_t unit = 0; unit < units; unit++) {
        assignment.first_program[unit] = NO_EDGE;
        strlist_free(&suite->units.items[unit].data);
    }
    vec_each (target, &model->targets)
        if (target->is_test && assignment.first_program[model->owners[target->edge]] == NO_EDGE)
            assignment.first_program[model->owners[target->edge]] = target->edge;
    model_free_tests(model);
    if (model->combined.edge != NO_EDGE)
        model->combined = bare_test(model, model->combined.edge, NO_UNIT);
    vec_each (test, tests)
        add_listed(&assignment, test);
    vec_free(tests);
    connect_tests(model);
    vec_each (target, &model->targets)
        if (target->is_test && !bitset_has(assignment.known, model->owners[target->edge]))
            vec_push(&model->tests, bare_test(model, target->edge, model->owners[target->edge]));
    free(assignment.first_program);
    free(assignment.known);
    free(assignment.defaults);
}

const Test *model_find_test(const CmakeSuite *model, size_t edge, const char *name) {
    const Test *first = edge == model->combined.edge && edge != NO_EDGE ? &model->combined : NULL;
    vec_each (test, &model->tests) {
        if (test->edge == edge && name && str_equal(test->ctest.spec.name, name))
            return test;
        if (test->edge == edge && !first && test->kind != TEST_OF_FOLDER)
            first = test;
    }
    return first;
}

/* Only then can the program's own framework be given more arguments. A script that takes the
 * program as an argument would not pass them on. */
static bool starts_program_itself(const CmakeSuite *model, const Test *test) {
    const TestSpec *spec = &test->ctest.spec;
    bool launched = cache_get(&model->tree.cache, "CMAKE_CROSSCOMPILING_EMULATOR") ||
                    cache_get(&model->tree.cache, "CMAKE_TEST_LAUNCHER");
    for (size_t i = 0; i < spec->command.count && (launched || !i); i++)
        if (edge_at(model, spec->command.items[i]) == test->edge)
            return true;
    return !spec->name;
}

Program model_test_program(const CmakeSuite *model, const Test *test, char **path) {
    const TestSpec *spec = &test->ctest.spec;
    const char *target = ninja_edge_output(model->tree.graph, test->edge);
    *path = starts_program_itself(model, test) ? path_join(model->tree.folder, target)
                                               : str_dup(spec->command.items[0]);
    return (Program){test->unit, target, *path, test_spec_folder(spec),
                     .test = spec->name ? spec : NULL};
}
