/* A CMake suite built for ninja, in the user's build folder or in one of ours. */
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/ninja/plan.h"
#include "build/suites/cmake/combined.h"
#include "build/suites/cmake/drive.h"
#include "build/suites/cmake/layout.h"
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
 * tried in a build of ours, which starts with copies of the user's objects. */
static bool open_unfiltered_copy(Task *task, const Probing *probing, CmakeSuite *model) {
    Tree donor = model->tree;
    StrList *arguments = &probing->suite->spec.arguments;
    strlist_free(arguments);
    cache_add_definitions(&donor.cache, arguments);
    bool opened = open_ours(task, probing, model) &&
                  ninja_adopt_objects(model->tree.graph, donor.graph,
                                      donor.toolchain.compiles_stale_until, probing->error);
    tree_close(&donor);
    return opened;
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
    bool partial = filtered.count > 0;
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
    suite->toolchain = tree->toolchain.digest;
    StrList env = suite_run_env(suite);
    suite->runtime = runtime_digest(&tree->toolchain, &env);
    strlist_free(&env);
    free(rules);
    free(manifest);
}

static bool prepare(Task *task, Suite *suite, const Observer *observer, Error *error) {
    CmakeSuite *model = suite->own = mem_alloc(1, sizeof *model);
    model->layout = layout_for(suite->spec.source, &suite->spec.layout);
    model->combined.edge = NO_EDGE;
    strlist_add_all(&model->env, &suite->spec.env);
    if (!suite->spec.as_found)
        strlist_add_all(&suite->description.arguments, &suite->spec.arguments);
    char *links = path_join(suite->spec.work, "links");
    suite->ready = folder_remove(links, error) &&
                   open_tree(task, &(Probing){suite, observer, error}, model) &&
                   model_discover(suite, model, error);
    free(links);
    if (suite->ready) {
        strlist_add_all(&model->env, &model->tree.toolchain.env);
        describe(suite, model);
        take_fingerprints(suite, model);
    }
    return !error->status;
}

static void release(Suite *suite) {
    CmakeSuite *model = suite->own;
    combined_tidy(model, NULL);
    vec_free(&model->relinks);
    vec_each (program, &model->programs)
        free(program->folder);
    vec_free(&model->programs);
    vec_free(&model->helpers);
    free(model->combined.folder);
    free(model->owners);
    free(model->linkable);
    strlist_free(&model->env);
    tree_close(&model->tree);
    free(model);
}

static bool survey(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                   Error *error) {
    const CmakeSuite *model = suite->own;
    Goals goals = {0};
    bool any_owner = !bitset_count(plan->units);
    for (size_t i = 0; plan->targets && i < plan->targets->count; i++) {
        size_t edge = ninja_edge_making(model->tree.graph, plan->targets->items[i]);
        size_t owner = edge == NO_EDGE ? NO_UNIT : model->owners[edge];
        if (edge != NO_EDGE && (owner == NO_UNIT || any_owner || bitset_has(plan->units, owner)))
            vec_push(&goals, (Goal){edge, owner});
    }
    vec_each (program, &model->programs)
        if (!plan->targets && bitset_has(plan->units, program->unit))
            vec_push(&goals, (Goal){program->edge, program->unit});
    vec_each (helper, &model->helpers)
        if (!plan->targets && bitset_has(plan->units, helper->unit))
            vec_push(&goals, *helper);
    drive_goals(task, &(Probing){suite, observer, error}, &goals, plan);
    vec_free(&goals);
    return !error->status;
}

static StrList dependencies(Suite *suite, const char *target) {
    const NinjaGraph *graph = ((const CmakeSuite *)suite->own)->tree.graph;
    size_t edge = ninja_edge_making(graph, target);
    return edge == NO_EDGE ? (StrList){0} : ninja_edge_dependencies(graph, edge);
}

static void compiles(Suite *suite, const Bitset *units, StrList *objects, StrList *sources) {
    const CmakeSuite *model = suite->own;
    const NinjaGraph *graph = model->tree.graph;
    for (size_t edge = 0; edge < ninja_edge_count(graph); edge++)
        if ((!units ||
             (model->owners[edge] != NO_UNIT && bitset_has(units, model->owners[edge]))) &&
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
    .survey = survey,
    .together = combined_try,
    .fingerprint = combined_fingerprint,
    .suspects = combined_suspects,
    .compiles = compiles,
    .dependencies = dependencies,
    .intact = intact,
};
