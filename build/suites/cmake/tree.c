#include "build/suites/cmake/tree.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/lock.h"
#include "build/suites/cmake/configure.h"

static const double QUERY_TIMEOUT = 60;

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

static bool read_graph(Task *task, const Probing *probing, Tree *tree) {
    const char *ninja = cache_get(&tree->cache, "CMAKE_MAKE_PROGRAM");
    StrList words = {0};
    strlist_add_words(&words, ninja ? ninja : "ninja", "--version", NULL);
    JobResult result;
    char *version = job_output(
        task,
        &(JobSpec){JOB_QUERY, &words, .env = &probing->suite->spec.env, .timeout = QUERY_TIMEOUT},
        &result);
    if (job_passed(&result))
        tree->graph = ninja_open(tree->folder, str_trim(version), probing->error);
    else if (!task_cancelled(task))
        error_set(EXIT_INCONCLUSIVE, probing->error, "%s --version failed: %s%.200s",
                  words.items[0], result.problem, version);
    free(version);
    strlist_free(&words);
    return tree->graph != NULL;
}

/* The stamps stay with the objects that they describe, whichever state folder a run has. */
static bool inspect_tools(Task *task, const Probing *probing, Tree *tree) {
    const SuiteSpec *spec = &probing->suite->spec;
    char *stamps = path_join(tree->folder, "CMakeFiles/ctsbisect");
    ToolchainQuery query = {.build = tree->folder,
                            .stamps = stamps,
                            .env = &spec->env,
                            .trust_build = spec->trust_build};
    bool inspected = folder_make(stamps, probing->error) &&
                     toolchain_inspect(task, tree->graph, &query, &tree->toolchain, probing->error);
    char *sources = path_join(stamps, "sources");
    inspected = inspected && ninja_watch_sources(tree->graph, sources, probing->error);
    free(sources);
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
    return configure_tree(task, probing, tree, arguments) && read_graph(task, probing, tree) &&
           inspect_tools(task, probing, tree);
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

bool tree_open(Task *task, const Probing *probing, Tree *tree, const StrList *arguments) {
    Suite *suite = probing->suite;
    bool ours = tree->ownership == TREE_OURS;
    tree->cache = cache_read(tree->folder);
    int64_t detected = tree->cache.text ? detection_time(tree) : 0;
    if (!ours && !check_theirs(tree, suite->spec.source, probing->error))
        return false;
    if (!folder_make(tree->folder, probing->error) ||
        (!ours && !take_lock(task, tree, probing->error)) || !load(task, probing, tree, arguments))
        return false;
    if (ninja_warning(tree->graph))
        strlist_add(&suite->notes, ninja_warning(tree->graph));
    if (!tree->toolchain.change)
        return true;
    strlist_add(&suite->notes, tree->toolchain.change);
    if (!ours || detection_time(tree) != detected)
        return true;
    forget_graph(tree); /* the cache still describes the compiler that was replaced */
    return configure_forget(tree, probing->error) && load(task, probing, tree, arguments);
}

void tree_close(Tree *tree) {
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
