#include "build/suites/cmake/tree.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"
#include "build/process/lock.h"
#include "build/suites/cmake/configure.h"

static const char OWN_FOLDER[] = "CMakeFiles/ctsbisect";

static bool check_theirs(const Tree *tree, const char *source, Error *error) {
    if (!tree->cache.text && tree->ownership == TREE_THEIRS)
        return !str_equal(tree->folder, source) ||
               fail_input(error, "-B names the source folder; give a folder of its own, or none");
    if (!cache_check(&tree->cache, tree->folder, error))
        return false;
    char *own = path_absolute(cache_get(&tree->cache, "CMAKE_HOME_DIRECTORY"));
    bool same = str_equal(own, source) ||
                fail_input(error, "%s is a build of %s, not of %s; give another -B, or none",
                           tree->folder, own, source);
    free(own);
    return same;
}

static bool take_lock(Task *task, Tree *tree, Error *error) {
    tree->lock = lock_folder(tree->folder, error);
    if (tree->lock < 0)
        return false;
    tree->lock_holder = runner_of(task);
    runner_share_lock(tree->lock_holder, tree->lock);
    return true;
}

/* The stamps stay with the objects that they describe, whichever state folder a run has. */
static bool inspect_tools(Task *task, const Probing *probing, Tree *tree) {
    const SuiteSpec *spec = &probing->suite->spec;
    char *stamps = path_join(tree->folder, OWN_FOLDER);
    ToolchainQuery query = {.build = tree->folder,
                            .stamps = stamps,
                            .env = &spec->env,
                            .trust_build = spec->trust_build};
    bool inspected = folder_make(stamps, probing->error) &&
                     toolchain_inspect(task, tree->graph, &query, &tree->toolchain, probing->error);
    free(stamps);
    return inspected && !task_cancelled(task);
}

static void forget_graph(Tree *tree) {
    if (tree->graph)
        ninja_close(tree->graph);
    toolchain_free(&tree->toolchain);
    tree->graph = NULL;
    tree->toolchain = (Toolchain){0};
}

static bool load(Task *task, const Probing *probing, Tree *tree, const StrList *arguments) {
    if (!configure_tree(task, probing, tree, arguments))
        return false;
    tree->graph = ninja_open(tree->folder, probing->error);
    return tree->graph && inspect_tools(task, probing, tree);
}

static int64_t detection_time(const Tree *tree) {
    char *path = str_format("%s/CMakeFiles/%s.%s.%s/CMakeSystem.cmake", tree->folder,
                            cache_get(&tree->cache, "CMAKE_CACHE_MAJOR_VERSION"),
                            cache_get(&tree->cache, "CMAKE_CACHE_MINOR_VERSION"),
                            cache_get(&tree->cache, "CMAKE_CACHE_PATCH_VERSION"));
    int64_t time = file_time(path);
    free(path);
    return time;
}

/* The cache of a build of ours still describes the compiler that was replaced. */
static bool load_for_todays_tools(Task *task, const Probing *probing, Tree *tree,
                                  const StrList *arguments) {
    int64_t detected = tree->cache.text ? detection_time(tree) : 0;
    if (!load(task, probing, tree, arguments))
        return false;
    if (!tree->toolchain.change)
        return true;
    strlist_add(&probing->suite->notes, tree->toolchain.change);
    if (tree->ownership != TREE_OURS || detection_time(tree) != detected)
        return true;
    forget_graph(tree);
    return configure_forget(tree, probing->error) && load(task, probing, tree, arguments);
}

static bool find_ninja(Task *task, const Probing *probing, Tree *tree) {
    strlist_add_all(&tree->env, &probing->suite->spec.env);
    strlist_add_all(&tree->env, &tree->toolchain.env);
    tree->ninja = (Ninja){str_or(cache_get(&tree->cache, "CMAKE_MAKE_PROGRAM"), "ninja"),
                          tree->folder, .env = &tree->env};
    ninja_try_hook(task, &tree->ninja);
    if (task_cancelled(task))
        return false;
    if (!tree->ninja.hooked)
        strlist_take(
            &probing->suite->notes,
            str_format("%s takes no preloaded library, so it ran the build's commands "
                       "itself. A category does not stop at its first failure, and "
                       "--step-timeout and the limit on memory do not apply. A dynamically "
                       "linked ninja has none of these drawbacks.",
                       tree->ninja.program));
    return true;
}

/* Whether the user gave a variable that ninja's own run of the compiler did not have. */
static bool changes_variables(const StrList *given) {
    StrList with = environment_for_build(given), without = environment_for_build(NULL);
    bool changes = !str_equal(DIGEST(key_list(&with)).hex, DIGEST(key_list(&without)).hex);
    strlist_free(&with);
    strlist_free(&without);
    return changes;
}

static bool open_records(const Probing *probing, Tree *tree, bool distrust) {
    const SuiteSpec *spec = &probing->suite->spec;
    char *own = path_join(tree->folder, OWN_FOLDER);
    tree->records = records_open(&(RecordsSpec){tree->graph, &tree->toolchain, &tree->ninja,
                                                spec->source, own, spec->store, distrust},
                                 probing->error);
    free(own);
    return tree->records != NULL;
}

bool tree_open(Task *task, const Probing *probing, Tree *tree, const StrList *arguments) {
    const SuiteSpec *spec = &probing->suite->spec;
    bool ours = tree->ownership == TREE_OURS;
    bool distrust = !spec->trust_build && changes_variables(&spec->env);
    tree->cache = cache_read(tree->folder);
    return (ours || check_theirs(tree, spec->source, probing->error)) &&
           folder_make(tree->folder, probing->error) &&
           (ours || take_lock(task, tree, probing->error)) &&
           load_for_todays_tools(task, probing, tree, arguments) &&
           find_ninja(task, probing, tree) && open_records(probing, tree, distrust);
}

void tree_close(Tree *tree) {
    records_close(tree->records);
    strlist_free(&tree->env);
    forget_graph(tree);
    cache_free(&tree->cache);
    if (tree->lock_holder) {
        runner_unshare_lock(tree->lock_holder, tree->lock);
        close(tree->lock);
    }
    free(tree->folder);
    free(tree->focus);
    *tree = (Tree){0};
}
