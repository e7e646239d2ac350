/* CMake does not record which entries were chosen. So the user's commit is configured once more in
 * a folder of ours, without them: an entry that comes out differently was chosen. One choice can
 * bring further options to light, so this is repeated until the two caches agree. */
#include "bisect/regression/chosen_options.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/regression/workspace_paths.h"
#include "build/suites/cmake/cache.h"

enum { MOST_ROUNDS = 6 };

typedef struct {
    Workspaces *workspaces;
    CmakeCache theirs;
    Bitset *chosen; /* by index into the entries of `theirs` */
    Setup setup;    /* holds the checkout */
    char *work;
    char *said; /* by the last configure */
} Comparison;

static bool is_option(const CacheEntry *entry) {
    return !str_equal(entry->type, "INTERNAL") && !str_equal(entry->type, "STATIC") &&
           !str_ends(entry->value, "-NOTFOUND");
}

/* The tools cannot be changed after the first configure, so they are passed from the start. So is
 * an entry that no CMake code declares, since only the command line can have made it. */
static bool is_surely_chosen(const CacheEntry *entry, const char *cache_text) {
    static const char *const TOOLS[] = {"CMAKE_*_COMPILER",   "CMAKE_*_COMPILER_ARG1",
                                        "CMAKE_*_LAUNCHER",   "CMAKE_TOOLCHAIN_FILE",
                                        "CMAKE_MAKE_PROGRAM", "CMAKE_SYSROOT"};
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++)
        if (fnmatch(TOOLS[i], entry->name, 0) == 0)
            return true;
    char *undeclared =
        str_format("//No help, variable specified on the command line.\n%s:", entry->name);
    bool found = str_equal(entry->type, "UNINITIALIZED") || strstr(cache_text, undeclared);
    free(undeclared);
    return found;
}

static char *definition_of(const CacheEntry *entry) {
    bool typed = !str_equal(entry->type, "UNINITIALIZED");
    return str_format("-D%s%s%s=%s", entry->name, typed ? ":" : "", typed ? entry->type : "",
                      entry->value);
}

static StrList chosen_definitions(const Comparison *comparison) {
    StrList definitions = {0};
    bitset_each (index, comparison->chosen)
        strlist_take(&definitions, definition_of(&comparison->theirs.entries.items[index]));
    return definitions;
}

static bool configure(Task *task, Comparison *comparison) {
    const Workspaces *workspaces = comparison->workspaces;
    SuiteSpec spec = suite_spec_copy(workspaces->spec);
    strlist_free(&spec.arguments);
    spec.arguments = chosen_definitions(comparison);
    str_set(&spec.work, str_dup(comparison->work));
    workspace_move_spec(workspaces, &comparison->setup, &spec);
    StrList words = {0};
    char *build = path_join(comparison->work, "build");
    strlist_add_words(&words, str_or(cache_get(&comparison->theirs, "CMAKE_COMMAND"), "cmake"),
                      "-GNinja", "-S", spec.source, "-B", build, NULL);
    strlist_add_all(&words, &spec.arguments);
    JobResult result;
    str_set(&comparison->said,
            job_output(task, &(JobSpec){JOB_BUILD, &words, .env = &spec.env}, &result));
    free(build);
    strlist_free(&words);
    suite_spec_free(&spec);
    return job_passed(&result);
}

/* Whether ours has the same value, once its paths are spelt as in the user's folders. */
static bool is_default(const Comparison *comparison, const char *ours, const char *theirs) {
    const Workspaces *workspaces = comparison->workspaces;
    char *build = path_join(comparison->work, "build");
    char *moved = str_replace(ours, build, workspaces->spec->build);
    str_set(&moved, str_replace(moved, comparison->setup.checkout,
                                candidates_root(workspaces->candidates)->top));
    bool same = str_equal(moved, theirs);
    free(moved);
    free(build);
    return same;
}

typedef struct {
    size_t differing; /* entries that were now found to be chosen */
    size_t unseen;    /* entries that our cache does not have */
} Differences;

static Differences compare(Comparison *comparison, bool take_unseen) {
    char *build = path_join(comparison->work, "build");
    CmakeCache ours = cache_read(build);
    Map values = {0};
    vec_each (entry, &ours.entries)
        map_put(&values, entry->name, (void *)entry->value);
    Differences differences = {0};
    for (size_t i = 0; i < comparison->theirs.entries.count; i++) {
        const CacheEntry *entry = &comparison->theirs.entries.items[i];
        if (!is_option(entry) || bitset_has(comparison->chosen, i))
            continue;
        const char *value = map_get(&values, entry->name);
        bool differs = value ? !is_default(comparison, value, entry->value) : take_unseen;
        differences.differing += differs;
        differences.unseen += !value;
        if (differs)
            bitset_add(comparison->chosen, i);
    }
    map_free(&values, NULL);
    cache_free(&ours);
    free(build);
    return differences;
}

/* An entry that nothing declares came from an initial cache, or is left from another commit or from
 * an option that is off by now. It matters only if the project reads it, and CMake says which of
 * the entries that it is given are not read. */
static void choose_unseen_that_are_read(Task *task, Comparison *comparison) {
    Bitset *before = bitset_copy(comparison->chosen);
    compare(comparison, true);
    Bitset *unseen = bitset_copy(comparison->chosen);
    bitset_subtract(unseen, before);
    const char *unused = configure(task, comparison)
                             ? strstr(comparison->said, "variables were not used by the project")
                             : NULL;
    bitset_each (index, unseen) {
        char *line = str_format("\n    %s\n", comparison->theirs.entries.items[index].name);
        if (unused && strstr(unused, line))
            bitset_remove(comparison->chosen, index);
        free(line);
    }
    free(unseen);
    free(before);
}

/* If no configure gets to its end, the entries that it never reached are all passed on. */
static void find_chosen(Task *task, Comparison *comparison) {
    Run *run = comparison->workspaces->run;
    bool configured = false;
    Differences differences = {0};
    for (int round = 0; round < MOST_ROUNDS && !run_halted(task, run); round++) {
        if (!configured)
            folder_remove(comparison->work, run->error);
        configured = configure(task, comparison);
        differences = compare(comparison, false);
        if (!differences.differing || (configured && !differences.unseen))
            break;
    }
    if (!configured)
        compare(comparison, true);
    else if (differences.unseen)
        choose_unseen_that_are_read(task, comparison);
    folder_remove(comparison->work, run->error);
}

static void mark_surely_chosen(Comparison *comparison, const char *build) {
    char *path = path_join(build, "CMakeCache.txt"), *text = file_contents(path, MEGABYTES(64));
    comparison->chosen = bitset_new(comparison->theirs.entries.count);
    for (size_t i = 0; i < comparison->theirs.entries.count; i++) {
        const CacheEntry *entry = &comparison->theirs.entries.items[i];
        if (is_option(entry) && is_surely_chosen(entry, str_or(text, "")))
            bitset_add(comparison->chosen, i);
    }
    free(text);
    free(path);
}

/* The commit that the user's build was most likely configured at. */
static Point users_point(const Candidates *candidates) {
    Point point = candidates_point(candidates, candidates->count - 1);
    git_oid head;
    if (repo_resolve(candidates->repo, "HEAD", &head, &(Error){0}))
        point.commit = head;
    return point;
}

void keep_chosen_options(Task *task, Workspaces *workspaces, SuiteSpec *spec,
                         const StrList *typed) {
    Comparison comparison = {workspaces, cache_read(spec->build),
                             .work = path_join(workspaces->folder, "defaults")};
    Point point = users_point(workspaces->candidates);
    progress_phase(workspaces->run->progress, "Finding which options of the build were chosen");
    mark_surely_chosen(&comparison, spec->build);
    if (workspaces_check_out(workspaces, (Workspace){.is_failing_end = true}, &point,
                             &comparison.setup))
        find_chosen(task, &comparison);
    else
        compare(&comparison, true);
    strlist_free(&spec->arguments);
    spec->arguments = chosen_definitions(&comparison);
    strlist_add_all(&spec->arguments, typed);
    setup_free(workspaces, &comparison.setup);
    free(comparison.chosen);
    free(comparison.said);
    free(comparison.work);
    cache_free(&comparison.theirs);
}
