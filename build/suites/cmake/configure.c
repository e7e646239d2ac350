/* A build folder, or tree, is configured in one of three ways. One of ours is made to match a clean
 * configure. The user's gets the user's CMake arguments. One that was named with no arguments is
 * left as it was found. */
#include "build/suites/cmake/configure.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"

static const char CACHE[] = "CMakeCache.txt", STAMP[] = "ctsbisect-configured";

static char *find_tool(const char *name, const char *package, const Probing *probing) {
    char *path = path_find_program(name, environment_get(&probing->suite->spec.env, "PATH"));
    if (!path)
        error_set(EXIT_BAD_INPUT, probing->error, "%s is not on PATH; install it (Debian: %s)",
                  name, package);
    return path;
}

/* The user's build keeps the CMake that made it, since another would detect the compilers anew. */
static char *find_cmake(const Probing *probing, const Tree *tree) {
    const char *own = cache_get(&tree->cache, "CMAKE_COMMAND");
    if (tree->ownership != TREE_OURS && own && path_is_program(own))
        return str_dup(own);
    return find_tool("cmake", "cmake", probing);
}

static bool has_ninja(const Probing *probing, const Tree *tree, const StrList *arguments) {
    const char *own = cache_get(&tree->cache, "CMAKE_MAKE_PROGRAM");
    if (tree->ownership != TREE_OURS && own && *own == '/')
        return path_is_program(own) ||
               fail_input(probing->error,
                          "%s was configured for %s, which is gone; install ninja "
                          "there, or use -S without -B",
                          tree->folder, own);
    vec_each (argument, arguments)
        if (strstr(*argument, "CMAKE_MAKE_PROGRAM"))
            return true;
    char *ninja = find_tool("ninja", "ninja-build", probing);
    bool found = ninja != NULL;
    free(ninja);
    return found;
}

static bool check_arguments(const StrList *arguments, Error *error) {
    vec_each (argument, arguments) {
        const char *word = *argument;
        if (str_starts(word, "-G") && !str_equal(word[2] ? word + 2 : argument[1], "Ninja"))
            return fail_input(
                error, "suites are built for plain ninja; leave -G out of the CMake arguments");
        if (str_starts(word, "-B") || str_starts(word, "-S"))
            return fail_input(error, "%s must come before the --, as an option of ctsbisect", word);
    }
    return true;
}

static bool run_cmake(Task *task, const Probing *probing, Tree *tree, const StrList *words) {
    const SuiteSpec *spec = &probing->suite->spec;
    StrList env = {0};
    strlist_add_all(&env, &spec->env);
    /* Without this variable, CMake 4 refuses old commits that ask for a version below 3.5. */
    if (tree->ownership == TREE_OURS && !environment_get(&env, "CMAKE_POLICY_VERSION_MINIMUM"))
        strlist_add(&env, "CMAKE_POLICY_VERSION_MINIMUM=3.5");
    char *script = strlist_command(words), *here = path_absolute(".");
    Step step = {STAGE_CONFIGURE, NO_UNIT, .script = script, .folder = here, .env = &env};
    step_run(task, probing, &step, (JobSpec){JOB_BUILD, .words = words}, NULL);
    free(here);
    free(script);
    strlist_free(&env);
    cache_free(&tree->cache);
    tree->cache = cache_read(tree->folder);
    return step_passed(&step);
}

bool configure_forget(const Tree *tree, Error *error) {
    char *stamp = path_join(tree->folder, STAMP);
    bool forgotten = folder_remove(stamp, error);
    free(stamp);
    return forgotten;
}

/* A digest of all that decides what CMake detects and then caches. `words` is CMake's command. */
static Digest configuration_digest(const SuiteSpec *spec, const StrList *words) {
    static const char *const VARIABLES[] = {"PATH",
                                            "CC",
                                            "CXX",
                                            "CUDACXX",
                                            "CFLAGS",
                                            "CXXFLAGS",
                                            "CUDAFLAGS",
                                            "LDFLAGS",
                                            "CMAKE_PREFIX_PATH",
                                            "CMAKE_TOOLCHAIN_FILE",
                                            "CMAKE_BUILD_TYPE",
                                            "CMAKE_C_COMPILER_LAUNCHER",
                                            "CMAKE_CXX_COMPILER_LAUNCHER"};
    Digester digester = {0};
    DIGEST_ADD(&digester, key_list(words));
    /* CMake itself, toolchain files and -C scripts can change under the same name. */
    vec_each (word, words) {
        const char *value = strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
        if (word == words->items || str_ends(value, ".cmake"))
            DIGEST_ADD(&digester, key_identity(value + (str_starts(value, "-C") ? 2 : 0)));
    }
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++)
        DIGEST_ADD(&digester, key_text(environment_get(&spec->env, VARIABLES[i])));
    StrList env = environment_for_build(&spec->env);
    DIGEST_ADD(&digester, key_list(&env));
    strlist_free(&env);
    return digester_finish(&digester);
}

/* Adds -U for each of the project's cached options, since the cached value would hide a commit that
 * changes the default. What CMake detected about the compilers stays in the cache. */
static StrList with_options_unset(const StrList *words, const CmakeCache *cache,
                                  const char *exclude_variable) {
    StrList all = {0};
    strlist_add(&all, words->items[0]);
    vec_each (entry, &cache->entries)
        if (((str_equal(entry->type, "BOOL") || str_equal(entry->type, "STRING")) &&
             !str_starts(entry->name, "CMAKE_")) ||
            str_equal(entry->name, exclude_variable))
            strlist_take(&all, str_format("-U%s", entry->name));
    for (size_t i = 1; i < words->count; i++)
        strlist_add(&all, words->items[i]);
    return all;
}

static bool has_preset(const StrList *words) {
    vec_each (word, words)
        if (str_starts(*word, "--preset"))
            return true;
    return false;
}

/* Puts the preset's variables under the user's, for the build and the tests as well as for CMake.
 * CMake lists them as lines of the form `  NAME="VALUE"`. Any error shows in the real run. */
static void add_preset_environment(Task *task, SuiteSpec *spec, const StrList *words) {
    StrList query = {0}, env = {0};
    strlist_add_all(&query, words);
    strlist_add_words(&query, "-N", "--log-level=VERBOSE", NULL);
    JobResult result;
    char *output = job_output(task, &(JobSpec){JOB_QUERY, &query, .env = &spec->env}, &result);
    char *cursor = strstr(output, "Preset environment variables:\n");
    for (char *line; cursor && (line = str_next_line(&cursor));) {
        char *value = strstr(line, "=\"");
        if (str_starts(line, "  ") && value && str_ends(value + 2, "\""))
            strlist_take(&env, str_format("%.*s=%.*s", (int)(value - line - 2), line + 2,
                                          (int)strlen(value) - 3, value + 2));
    }
    strlist_add_all(&env, &spec->env);
    strlist_free(&spec->env);
    spec->env = env;
    strlist_free(&query);
    free(output);
}

/* The stamp holds the digest of the last configure that finished. The cache is kept only if that
 * digest is the same. The stamp is gone while CMake runs, so a kill leads to a clean start. */
static bool configure_ours(Task *task, const Probing *probing, Tree *tree, const StrList *words) {
    Digest digest = configuration_digest(&probing->suite->spec, words);
    char *stamp = path_join(tree->folder, STAMP), *cache = path_join(tree->folder, CACHE);
    char *before = file_contents(stamp, sizeof digest.hex);
    /* -U would also remove what a preset sets. */
    bool same = str_equal(before, digest.hex) && !has_preset(words);
    StrList all =
        with_options_unset(words, same ? &tree->cache : &(CmakeCache){0}, tree->exclude_variable);
    if (tree->focus)
        strlist_add(&all, tree->focus);
    bool done =
        folder_remove(stamp, probing->error) && (same || folder_remove(cache, probing->error)) &&
        run_cmake(task, probing, tree, &all) && file_write(stamp, digest.hex, probing->error);
    strlist_free(&all);
    free(before);
    free(cache);
    free(stamp);
    return done;
}

static Digest compilers_of(const CmakeCache *cache) {
    Digester digester = {0};
    vec_each (entry, &cache->entries)
        if (str_starts(entry->name, "CMAKE_") && str_ends(entry->name, "_COMPILER"))
            DIGEST_ADD(&digester, key_text(entry->value));
    return digester_finish(&digester);
}

/* When the compiler changes, CMake wipes its cache and loses the -D options of that very command.
 * So it is then run a second time. */
static bool configure_theirs(Task *task, const Probing *probing, Tree *tree, const StrList *words) {
    bool configured = tree->cache.text != NULL;
    Digest before = compilers_of(&tree->cache);
    bool passed = run_cmake(task, probing, tree, words);
    bool wiped = configured && !str_equal(before.hex, compilers_of(&tree->cache).hex);
    return wiped ? run_cmake(task, probing, tree, words) : passed;
}

/* A needless run of CMake would lose the variables of the shell in which the user configured. */
static bool configure_as_found(Task *task, const Probing *probing, Tree *tree, const char *cmake) {
    StrList words = {0};
    if (path_exists_in(tree->folder, "build.ninja"))
        strlist_add_words(&words, str_or(cache_get(&tree->cache, "CMAKE_MAKE_PROGRAM"), "ninja"),
                          "-C", tree->folder, "build.ninja", NULL);
    else
        strlist_add_words(&words, cmake, cache_get(&tree->cache, "CMAKE_CACHEFILE_DIR"), NULL);
    bool passed = run_cmake(task, probing, tree, &words);
    strlist_free(&words);
    return passed;
}

static bool configure_with(Task *task, const Probing *probing, Tree *tree, const char *cmake,
                           const StrList *arguments) {
    SuiteSpec *spec = &probing->suite->spec;
    StrList words = {0};
    strlist_add_words(&words, cmake, "-GNinja", "--no-warn-unused-cli", "-S", spec->source, "-B",
                      tree->folder, NULL);
    strlist_add_all(&words, arguments);
    if (has_preset(&words) && !tree->has_preset_environment)
        add_preset_environment(task, spec, &words);
    tree->has_preset_environment = true;
    bool passed = (tree->ownership == TREE_OURS ? configure_ours : configure_theirs)(task, probing,
                                                                                     tree, &words);
    strlist_free(&words);
    return passed;
}

bool configure_tree(Task *task, const Probing *probing, Tree *tree, const StrList *arguments) {
    char *cmake = find_cmake(probing, tree);
    bool passed =
        cmake && has_ninja(probing, tree, arguments) &&
        check_arguments(arguments, probing->error) &&
        (tree->ownership == TREE_AS_FOUND ? configure_as_found(task, probing, tree, cmake)
                                          : configure_with(task, probing, tree, cmake, arguments));
    free(cmake);
    return passed;
}
