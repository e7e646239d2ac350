#include "bisect/nightly/circumstances.h"

#include <time.h>

#include "base/path.h"
#include "base/secrets.h"
#include "base/str.h"
#include "bisect/git/repo.h"
#include "bisect/result/query.h"
#include "build/suites/cmake/cache.h"
#include "build/suites/sources.h"
#include "build/toolchain/toolchain.h"

static const Field CIRCUMSTANCES_FIELDS[] = {
    {FIELD_AS("run", Circumstances, shown, STRUCT), .type = &PAST_RUN_TYPE},
    {FIELD(Circumstances, suite_id, TEXT)},
    {FIELD(Circumstances, compiler_id, TEXT)},
    {FIELD(Circumstances, driver_id, TEXT)},
    {FIELD(Circumstances, driver_version, TEXT)},
    {FIELD(Circumstances, modified, FLAG)},
    {FIELD(Circumstances, compiler, TEXT)},
    {FIELD(Circumstances, compiler_file_id, TEXT)},
    {FIELD(Circumstances, tools, PAIRS)},
    {FIELD(Circumstances, variables, PAIRS)},
    {FIELD(Circumstances, options, PAIRS)},
    {FIELD(Circumstances, unread, UNREAD)},
};
const StructType CIRCUMSTANCES_TYPE = STRUCT_TYPE(Circumstances, CIRCUMSTANCES_FIELDS);

static char *date_now(void) {
    char text[32];
    time_t now = time(NULL);
    struct tm parts;
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    return str_dup(text);
}

/* An edit of the lists changes which tests run, and not what they do. */
static bool is_a_list(const ExcludeSettings *lists, const char *path) {
    const char *names[] = {lists->file, lists->compile_file, lists->expectations};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *absolute = names[i] ? path_absolute(names[i]) : NULL;
        found |= str_equal(absolute, path);
        free(absolute);
    }
    return found;
}

/* Adds the tracked files that differ from the commit, and returns whether there are any. */
static bool add_modified_files(Digester *digester, const Repo *repo, const ExcludeSettings *lists) {
    git_status_list *changes = NULL;
    git_status_options how;
    git_status_options_init(&how, GIT_STATUS_OPTIONS_VERSION);
    how.flags = GIT_STATUS_OPT_EXCLUDE_SUBMODULES;
    bool modified = false;
    size_t count = git_status_list_new(&changes, repo->git, &how) == 0
                       ? git_status_list_entrycount(changes)
                       : 0;
    for (size_t i = 0; i < count; i++) {
        const git_status_entry *entry = git_status_byindex(changes, i);
        const git_diff_delta *delta =
            entry->index_to_workdir ? entry->index_to_workdir : entry->head_to_index;
        char *path = path_join(repo->top, delta->new_file.path);
        if (!is_a_list(lists, path)) {
            DIGEST_ADD(digester, key_text(delta->new_file.path), key_contents(path));
            modified = true;
        }
        free(path);
    }
    git_status_list_free(changes);
    return modified;
}

char *circumstances_source(const RunSubject *subject, const Result *result) {
    const SuiteSettings *suite = subject->suite;
    const char *source = result->suite ? result->suite->source : str_or(suite->source, suite->lit);
    if (source)
        return path_absolute(source);
    CmakeCache cache = cache_read(str_or(suite->build, "."));
    char *home = str_dup(cache_get(&cache, "CMAKE_HOME_DIRECTORY"));
    cache_free(&cache);
    return home;
}

/* A folder that merely lies inside some checkout, as a build does, owes nothing to its commit. */
static bool is_tracked(const Repo *repo, const char *source, git_oid *head) {
    const char *folder = path_below(source, repo->top);
    return repo_resolve(repo, "HEAD", head, &(Error){0}) &&
           (!folder || !*folder || repo_tracks(repo, head, folder));
}

/* A command outside a repository could read anything, so its suite cannot be seen. */
static void measure_suite(Circumstances *now, const RunSubject *subject, const Result *result) {
    char *source = circumstances_source(subject, result);
    Repo *repo = source ? repo_open(str_or(subject->repo, source), &(Error){0}) : NULL;
    git_oid head;
    Digester digester = {0};
    if (repo && is_tracked(repo, source, &head)) {
        now->shown->commit = str_dup(commit_name(&head).text);
        DIGEST_ADD(&digester, key_text(now->shown->commit));
        now->modified = add_modified_files(&digester, repo, subject->lists);
        now->suite_id = str_dup(digester_finish(&digester).hex);
    } else if (source && !subject->suite->probe_command) {
        sources_digest_contents(&digester, source);
        now->suite_id = str_dup(digester_finish(&digester).hex);
    }
    repo_free(repo);
    free(source);
}

char *circumstances_compiler(const Result *result) {
    static const char *const VARIABLES[] = {"CMAKE_CUDA_COMPILER", "CMAKE_HIP_COMPILER",
                                            "CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER"};
    if (!result->suite || !result->suite->build)
        return NULL;
    CmakeCache cache = cache_read(result->suite->build);
    const char *compiler = NULL;
    for (size_t i = 0; i < COUNT_OF(VARIABLES) && !compiler; i++)
        compiler = cache_get(&cache, VARIABLES[i]);
    char *path = compiler ? path_find_program(compiler, NULL) : NULL;
    cache_free(&cache);
    return path;
}

char *compiler_prefix(const char *compiler) {
    char *folder = path_folder(compiler);
    str_set(&folder, str_equal(path_name(folder), "bin") ? path_folder(folder) : str_dup(compiler));
    return folder;
}

/* The loader's path often leads to the compiler's own libraries and to the suite's, and those move
 * with the compiler and the suite. */
static StrList folders_of_no_driver(const Result *result) {
    StrList folders = {0};
    char *compiler = circumstances_compiler(result);
    char *prefix = compiler ? compiler_prefix(compiler) : NULL;
    if (prefix && !str_equal(prefix, "/usr") && !str_equal(prefix, "/"))
        strlist_take(&folders, path_absolute(prefix));
    if (result->suite && result->suite->build)
        strlist_take(&folders, path_absolute(result->suite->build));
    free(prefix);
    free(compiler);
    return folders;
}

static void add_resolved(StrList *resolved, const StrList *paths, const StrList *left_out) {
    vec_each (path, paths) {
        char *absolute = path_absolute(*path);
        bool wanted = path_exists(absolute);
        vec_each (folder, left_out)
            wanted = wanted && !path_below(absolute, *folder);
        if (wanted)
            strlist_add(resolved, absolute);
        free(absolute);
    }
}

char *circumstances_driver_id(const Result *result, const StrList *env) {
    RuntimeFiles files = runtime_files(NULL, env);
    StrList left_out = folders_of_no_driver(result), paths = {0}, contents = {0};
    add_resolved(&paths, &files.drivers, &(StrList){0});
    add_resolved(&paths, &files.kernel, &(StrList){0});
    add_resolved(&paths, &files.libraries, &left_out);
    strlist_sort(&paths);
    vec_each (path, &paths)
        strlist_add(&contents, DIGEST(key_contents(*path)).hex);
    strlist_sort(&contents);
    char *id = str_dup(DIGEST(key_list(&contents)).hex);
    strlist_free(&contents);
    strlist_free(&paths);
    strlist_free(&left_out);
    runtime_files_free(&files);
    return id;
}

/* Where no tool says which driver there is, the names of the OpenCL drivers' libraries do, since
 * they end in a version. */
static char *name_opencl_drivers(const StrList *env) {
    RuntimeFiles files = runtime_files(NULL, env);
    StrList paths = {0}, names = {0};
    add_resolved(&paths, &files.drivers, &(StrList){0});
    vec_each (path, &paths)
        strlist_add_once(&names, path_name(*path));
    char *name = names.count ? strlist_join(&names, ", ") : NULL;
    strlist_free(&names);
    strlist_free(&paths);
    runtime_files_free(&files);
    return name;
}

static void measure_compiler(Circumstances *now, const Result *result) {
    char *named = circumstances_compiler(result);
    const char *tools = result->environment->toolchain_id;
    if (tools && *tools)
        now->compiler_id = str_dup(tools);
    else if (now->shown->toolchain) /* prebuilt programs show only the name of their compiler */
        now->compiler_id = str_dup(digest_of(now->shown->toolchain).hex);
    if (!named)
        return;
    char *prefix = compiler_prefix(named), *resolved = path_absolute(prefix);
    now->compiler = str_format("%s%s", resolved, named + strlen(prefix));
    now->compiler_file_id = str_dup(DIGEST(key_contents(named)).hex);
    free(resolved);
    free(prefix);
    free(named);
}

/* Paths move with the runner and the compiler, so they do not count. The fingerprint is too short
 * to give a value away. */
static char *fingerprint_option(const CacheEntry *entry) {
    StrList words = {0};
    Digester digester = {0};
    strlist_add_split(&words, entry->value, " ;");
    vec_each (word, &words)
        if (!strchr(*word, '/'))
            DIGEST_ADD(&digester, key_text(*word));
    strlist_free(&words);
    return str_format("%s=%.4s", entry->name, digester_finish(&digester).hex);
}

/* Of CMake's own many entries, only a few are commonly set and change what is built. */
static bool is_an_option(const CacheEntry *entry) {
    const char *name = entry->name;
    bool is_setting = str_equal(entry->type, "BOOL") || str_equal(entry->type, "STRING") ||
                      str_equal(entry->type, "UNINITIALIZED");
    return is_setting && !secret_is_named(name) &&
           (!str_starts(name, "CMAKE_") || str_equal(name, "CMAKE_BUILD_TYPE") ||
            str_ends(name, "_FLAGS") || str_ends(name, "_ARCHITECTURES") ||
            str_ends(name, "_STANDARD"));
}

static void measure_options(Circumstances *now, const Result *result) {
    if (!result->suite || !result->suite->build)
        return;
    CmakeCache cache = cache_read(result->suite->build);
    vec_each (entry, &cache.entries)
        if (is_an_option(entry))
            strlist_take(&now->options, fingerprint_option(entry));
    cache_free(&cache);
}

Circumstances *circumstances_measure(const RunSubject *subject, const Result *result,
                                     const Result *shareable) {
    Circumstances *now = mem_alloc(1, sizeof *now);
    now->shown = mem_alloc(1, sizeof *now->shown);
    now->shown->date = date_now();
    measure_suite(now, subject, result);
    const Environment *environment = shareable->environment;
    if (!environment)
        return now;
    now->shown->toolchain = str_dup(environment->compiler);
    now->shown->driver = str_dup(environment->driver);
    now->driver_version = str_dup(environment->driver);
    now->shown->device = str_dup(environment->device);
    strlist_add_all(&now->tools, &environment->tools);
    strlist_add_all(&now->variables, &environment->variables);
    measure_compiler(now, result);
    measure_options(now, result);
    StrList env = {0};
    strlist_add_all(&env, &subject->suite->env);
    strlist_add_all(&env, &subject->suite->run_env);
    if (result->ran == FLAG_TRUE)
        now->driver_id = circumstances_driver_id(result, &env);
    if (result->ran == FLAG_TRUE && !now->shown->driver)
        now->shown->driver = name_opencl_drivers(&env);
    strlist_free(&env);
    return now;
}
