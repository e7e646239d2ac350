/* A CMake suite built for ninja, in the user's build folder or in one of ours. */
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/combined.h"
#include "build/suites/cmake/discovery.h"
#include "build/suites/cmake/layout.h"
#include "build/suites/cmake/survey.h"
#include "build/suites/sources.h"

static const char *filter_of(const CmakeSuite *model) {
    const char *variable = model->layout.exclude_variable;
    return variable ? cache_get(&model->tree.cache, variable) : NULL;
}

/* Whole lines count, as they do for CMake. */
static StrList filtered_categories(const Suite *suite, const CmakeSuite *model) {
    StrList filtered = {0}, lines = {0};
    char *text = filter_of(model) ? file_contents(filter_of(model), MEGABYTES(16)) : NULL;
    if (!text)
        return filtered;
    strlist_add_split(&lines, str_skip_bom(text), "\r\n");
    StrList all = layout_folder_categories(suite->spec.source, &model->layout);
    vec_each (name, &all)
        if (strlist_has(&lines, *name) && suite_find_unit(suite, *name) == NO_UNIT)
            strlist_add(&filtered, *name);
    strlist_free(&all);
    strlist_free(&lines);
    free(text);
    return filtered;
}

/* CMake read it when it last ran, and ninja does not run CMake again for it. */
static bool filter_is_newer(const CmakeSuite *model) {
    char *manifest = path_join(model->tree.folder, "build.ninja");
    bool newer = filter_of(model) && file_time(filter_of(model)) > file_time(manifest);
    free(manifest);
    return newer;
}

static void add_own_filter(Text *lines, const SuiteSpec *spec, const char *variable) {
    vec_each (argument, &spec->arguments) {
        const char *name = strstr(*argument, variable), *value = name ? strchr(name, '=') : NULL;
        char *path = value ? path_join(spec->source, value + 1) : NULL;
        char *text = path ? file_contents(path, MEGABYTES(16)) : NULL;
        if (text)
            text_printf(lines, "%s\n", text);
        free(text);
        free(path);
    }
}

/* Nearly all of the time that the SYCL-CTS takes to configure goes into its categories. */
static bool write_focus(const SuiteSpec *spec, CmakeSuite *model, Error *error) {
    Text lines = {0};
    StrList all = layout_folder_categories(spec->source, &model->layout);
    vec_each (name, &all)
        if (!strlist_has(&spec->focus, *name))
            text_printf(&lines, "%s\n", *name);
    add_own_filter(&lines, spec, model->layout.exclude_variable);
    char *path = path_join(spec->work, "focus.filter");
    bool written = file_write(path, text_view(&lines), error);
    model->tree.focus = str_format("-D%s=%s", model->layout.exclude_variable, path);
    free(path);
    strlist_free(&all);
    text_free(&lines);
    return written;
}

static bool open_ours(Task *task, const Probing *probing, CmakeSuite *model) {
    const SuiteSpec *spec = &probing->suite->spec;
    StrList arguments = {0};
    strlist_add_all(&arguments, &spec->arguments);
    const char *variable = model->layout.exclude_variable;
    /* Only where the arguments set a filter, so that `categories` and `exclude` share one cache. */
    bool filtered = false;
    vec_each (argument, &arguments)
        filtered |= variable && strstr(*argument, variable);
    if (spec->unfiltered && filtered)
        strlist_take(&arguments, str_format("-D%s=", variable));
    model->tree = (Tree){path_join(spec->work, "build"), .ownership = TREE_OURS,
                         .exclude_variable = variable};
    bool opened = (!variable || !spec->focus.count || write_focus(spec, model, probing->error)) &&
                  tree_open(task, probing, &model->tree, &arguments);
    strlist_free(&arguments);
    return opened;
}

/* The user's build lacks the categories that its filter names, and must stay as it is. So they are
 * tried in a build of ours, which takes the user's objects from the store. */
static bool open_unfiltered_copy(Task *task, const Probing *probing, CmakeSuite *model) {
    StrList *arguments = &probing->suite->spec.arguments;
    strlist_free(arguments);
    cache_add_definitions(&model->tree.cache, arguments);
    bool shared = records_share(task, model->tree.records, probing->error);
    tree_close(&model->tree);
    return shared && open_ours(task, probing, model);
}

static bool open_tree(Task *task, const Probing *probing, CmakeSuite *model) {
    const SuiteSpec *spec = &probing->suite->spec;
    if (!spec->build)
        return open_ours(task, probing, model);
    model->tree =
        (Tree){str_dup(spec->build), .ownership = spec->as_found ? TREE_AS_FOUND : TREE_THEIRS};
    if (!tree_open(task, probing, &model->tree, &spec->arguments))
        return false;
    StrList filtered = filtered_categories(probing->suite, model);
    bool partial = filtered.count > 0 || filter_is_newer(model);
    strlist_free(&filtered);
    return !(spec->unfiltered && partial) || open_unfiltered_copy(task, probing, model);
}

static void describe(Suite *suite, const CmakeSuite *model) {
    suite->description.build = path_for_display(model->tree.folder);
    suite->description.exclude_variable = str_dup(model->layout.exclude_variable);
    suite->description.filter = str_dup(filter_of(model));
    strlist_add_all(&suite->tools, &model->tree.toolchain.versions);
    suite->filtered = filtered_categories(suite, model);
    if (filter_of(model))
        strlist_take(&suite->notes, str_format("The build is configured with the filter %s, which "
                                               "leaves out %zu of the categories.",
                                               filter_of(model), suite->filtered.count));
    if (filter_is_newer(model))
        strlist_add(&suite->notes, "The filter has changed since CMake read it. Run CMake again "
                                   "for the change to take effect in this build.");
}

static void take_fingerprints(Suite *suite, const CmakeSuite *model) {
    const Tree *tree = &model->tree;
    char *manifest = path_join(tree->folder, "build.ninja"),
         *rules = path_join(tree->folder, "CMakeFiles/rules.ninja");
    Digester digester = {0};
    DIGEST_ADD(&digester, key_text(tree->folder), key_text(tree->toolchain.digest.hex),
               key_contents(manifest), key_contents(rules));
    sources_digest(&digester, suite->spec.source);
    suite->inputs = digester_finish(&digester);
    suite->generation = records_generation(tree->records);
    suite->toolchain = tree->toolchain.digest;
    StrList env = suite_run_env(suite);
    suite->runtime = runtime_digest(&tree->toolchain, &env);
    strlist_free(&env);
    free(rules);
    free(manifest);
}

static void find_secrets(Secrets *secrets, const CmakeSuite *model) {
    secrets_add_words(secrets, &model->tree.env);
    vec_each (test, &model->tests) {
        secrets_add_words(secrets, &test->ctest.spec.command);
        secrets_add_words(secrets, &test->ctest.spec.env);
    }
}

static bool find_categories(Task *task, const Probing *probing, CmakeSuite *model) {
    CtestTests tests = {0};
    model_read_targets(model);
    return discovery_list(task, probing, &tests) &&
           model_add_units(probing->suite, model, &tests, probing->error);
}

static bool prepare(Task *task, Suite *suite, const Observer *observer, Error *error) {
    CmakeSuite *model = suite->own = mem_alloc(1, sizeof *model);
    Probing probing = {suite, observer, error};
    model->layout = layout_for(suite->spec.source, &suite->spec.layout);
    model->combined.edge = NO_EDGE;
    if (!suite->spec.as_found)
        strlist_add_all(&suite->description.arguments, &suite->spec.arguments);
    char *links = path_join(suite->spec.work, "links");
    suite->ready = folder_remove(links, error) && open_tree(task, &probing, model) &&
                   find_categories(task, &probing, model);
    free(links);
    if (suite->ready) {
        describe(suite, model);
        take_fingerprints(suite, model);
        find_secrets(&suite->secrets, model);
    }
    return !error->status;
}

static void release(Suite *suite) {
    combined_tidy(suite->own, NULL);
    model_free_tests(suite->own);
    model_free(suite->own);
}

static StrList dependencies(Suite *suite, const char *target) {
    const Tree *tree = &((const CmakeSuite *)suite->own)->tree;
    size_t edge = ninja_edge_making(tree->graph, target);
    return edge == NO_EDGE ? (StrList){0} : records_dependencies(tree->records, edge);
}

static void compiles(Suite *suite, const Bitset *units, StrList *objects, StrList *sources) {
    const CmakeSuite *model = suite->own;
    const NinjaGraph *graph = model->tree.graph;
    for (size_t edge = 0; edge < ninja_edge_count(graph); edge++)
        if ((!units || model_group_has(model, model->owners[edge], units)) &&
            ninja_edge_kind(graph, edge) == EDGE_COMPILE && ninja_edge_source(graph, edge)) {
            strlist_add(objects, ninja_edge_output(graph, edge));
            strlist_take(sources, path_join(model->tree.folder, ninja_edge_source(graph, edge)));
        }
}

static bool intact(const Suite *suite, Error *error) {
    const CmakeSuite *model = suite->own;
    return !suite->ready || toolchain_intact(&model->tree.toolchain, error);
}

const SuiteKind CMAKE_SUITE = {
    .name = "cmake",
    .builds = true,
    .prepare = prepare,
    .release = release,
    .survey = cmake_survey,
    .together = combined_try,
    .fingerprint = combined_fingerprint,
    .suspects = combined_suspects,
    .compiles = compiles,
    .dependencies = dependencies,
    .intact = intact,
};
