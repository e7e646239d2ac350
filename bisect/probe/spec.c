/* From the options to the suite that they name. */
#include <time.h>

#include "base/path.h"
#include "base/str.h"
#include "bisect/probe/probe.h"
#include "build/process/environment.h"
#include "build/suites/cmake/cache.h"

static bool check_folder(const char *path, const char *option, Error *error) {
    return path_is_folder(path) ||
           fail_input(error, "%s %s: there is no such folder; check the path", option, path);
}

static bool from_build(const Run *run, const SuiteSettings *settings, SuiteSpec *spec) {
    Error *error = run->error;
    const char *build = settings->build ? settings->build : ".";
    if (!settings->build && !path_exists("CMakeCache.txt"))
        return fail_input(error, "no suite is named, and this folder is no CMake build; give %s",
                          path_exists("CMakeLists.txt")
                              ? "-S . for the source here, or -B BUILD"
                              : "-S SOURCE or -B BUILD, or write a ctsbisect.json");
    spec->build = path_absolute(build);
    spec->as_found = true;
    CmakeCache cache = cache_read(spec->build);
    bool usable = check_folder(build, "-B", error) && cache_check(&cache, spec->build, error);
    if (usable) {
        spec->source = path_absolute(cache_get(&cache, "CMAKE_HOME_DIRECTORY"));
        cache_add_definitions(&cache, &spec->arguments);
    }
    cache_free(&cache);
    bool builds_copies = str_equal(run->settings->command, "commits") ||
                         str_equal(run->settings->command, "toolchains");
    return usable && (!settings->arguments.count || builds_copies ||
                      fail_input(error, "a build that is named alone keeps its configuration; to "
                                        "change it with CMake arguments, give -S as well"));
}

static bool from_source(const SuiteSettings *settings, SuiteSpec *spec, Error *error) {
    spec->source = path_absolute(settings->source);
    spec->build = settings->build ? path_absolute(settings->build) : NULL;
    if (!check_folder(settings->source, "-S", error))
        return false;
    if (!path_exists_in(spec->source, "CMakeLists.txt"))
        return fail_input(
            error, "%s is not a suite: it has no CMakeLists.txt; %s", settings->source,
            path_exists_in(spec->source, "CMakeCache.txt") ? "name a build with -B"
                                                           : "give -S the top of its source");
    spec->as_found =
        spec->build && !settings->arguments.count && path_exists_in(spec->build, "CMakeCache.txt");
    if (spec->as_found) {
        CmakeCache cache = cache_read(spec->build);
        cache_add_definitions(&cache, &spec->arguments);
        cache_free(&cache);
    }
    return true;
}

static bool choose_kind(const Run *run, const SuiteSettings *settings, SuiteSpec *spec) {
    Error *error = run->error;
    if (settings->probe_command) {
        spec->kind = &COMMAND_SUITE;
        spec->source = path_absolute(".");
        spec->command = str_dup(settings->probe_command);
        spec->units_file = settings->units ? path_absolute(settings->units) : NULL;
        return true;
    }
    if (settings->binaries) {
        spec->kind = &BINARIES_SUITE;
        spec->source = path_absolute(settings->binaries);
        return check_folder(settings->binaries, "--binaries", error);
    }
    if (settings->lit) {
        spec->kind = &LIT_SUITE;
        spec->source = path_absolute(settings->lit);
        return check_folder(settings->lit, "--lit", error);
    }
    spec->kind = &CMAKE_SUITE;
    return settings->source ? from_source(settings, spec, error) : from_build(run, settings, spec);
}

/* Without configurations there is one folder, whose objects survive a change of arguments.
 * Configurations that differ only at run time come to the same name, and so share a build. */
static char *work_folder(const Run *run, const SuiteSpec *spec) {
    bool matrix = run->settings->configuration != NULL;
    StrList env = environment_for_build(&spec->env);
    Digest key = DIGEST(key_text(spec->source), key_text(spec->build),
                        key_if(matrix, key_list(&spec->arguments)), key_if(matrix, key_list(&env)));
    strlist_free(&env);
    return str_format("%s/work/%.8s", run->state, key.hex);
}

/* A test is not left to run for long after it is known to be too slow. */
static double test_timeout(const ProbeSettings *probe, const SuiteSettings *settings) {
    bool allowance_first = probe->max_test_time > 0 && !settings->probe_command &&
                           (probe->test_timeout <= 0 || probe->max_test_time < probe->test_timeout);
    return allowance_first ? probe->max_test_time : probe->test_timeout;
}

static bool check_test_list(const SuiteSettings *settings, Error *error) {
    return !settings->test_list || !(settings->lit || settings->probe_command) ||
           fail_input(
               error,
               "--test-list starts the programs of a build or of --binaries; leave it out with %s",
               settings->lit ? "--lit" : "--command");
}

bool probe_spec(const Run *run, const SuiteSettings *settings, SuiteSpec *spec) {
    *spec = (SuiteSpec){
        .logs = str_dup(run->logs),
        .store = {run->state, time(NULL)},
        .layout = {settings->categories_dir, settings->programs, settings->combined,
                   settings->exclude_variable},
        .step_timeout = run->probe->step_timeout,
        .test_timeout = test_timeout(run->probe, settings),
        .case_timeout = run->probe->case_timeout,
        .test_list = settings->test_list ? path_absolute(settings->test_list) : NULL,
        .trust_build = settings->trust_build,
    };
    if (!check_test_list(settings, run->error) || !choose_kind(run, settings, spec)) {
        suite_spec_free(spec);
        return false;
    }
    strlist_add_all(&spec->arguments, &settings->arguments);
    strlist_add_all(&spec->env, &settings->env);
    strlist_add_all(&spec->run_env, &settings->run_env);
    strlist_add_all(&spec->test_arguments, &settings->test_arguments);
    secrets_add_words(run->secrets, &spec->arguments);
    secrets_add_words(run->secrets, &spec->env);
    secrets_add_words(run->secrets, &spec->run_env);
    secrets_add_words(run->secrets, &spec->test_arguments);
    spec->work = work_folder(run, spec);
    return true;
}
