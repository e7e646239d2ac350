/* From the options to the suite that they name. */
#include "base/path.h"
#include "base/str.h"
#include "bisect/probe/probe.h"
#include "build/process/environment.h"
#include "build/suites/cmake/cache.h"

static bool check_folder(const char *path, const char *option, Error *error) {
    return path_is_folder(path) ||
           fail_input(error, "%s %s: there is no such folder; check the path", option, path);
}

static bool from_build(const Options *options, SuiteSpec *spec, Error *error) {
    const char *build = options->build ? options->build : ".";
    if (!options->build && !path_exists("CMakeCache.txt"))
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
    bool builds_copies =
        str_equal(options->command, "commits") || str_equal(options->command, "toolchains");
    return usable && (!options->arguments.count || builds_copies ||
                      fail_input(error, "a build that is named alone keeps its configuration; to "
                                        "change it with CMake arguments, give -S as well"));
}

static bool from_source(const Options *options, SuiteSpec *spec, Error *error) {
    spec->source = path_absolute(options->source);
    spec->build = options->build ? path_absolute(options->build) : NULL;
    if (!check_folder(options->source, "-S", error))
        return false;
    if (!path_exists_in(spec->source, "CMakeLists.txt"))
        return fail_input(error, "%s is not a suite: it has no CMakeLists.txt; %s", options->source,
                          path_exists_in(spec->source, "CMakeCache.txt")
                              ? "name a build with -B"
                              : "give -S the top of its source");
    spec->as_found =
        spec->build && !options->arguments.count && path_exists_in(spec->build, "CMakeCache.txt");
    if (spec->as_found) {
        CmakeCache cache = cache_read(spec->build);
        cache_add_definitions(&cache, &spec->arguments);
        cache_free(&cache);
    }
    return true;
}

static bool choose_kind(const Options *options, SuiteSpec *spec, Error *error) {
    if (options->probe_command) {
        spec->kind = &COMMAND_SUITE;
        spec->source = path_absolute(".");
        spec->command = str_dup(options->probe_command);
        spec->units_file = options->units ? path_absolute(options->units) : NULL;
        return true;
    }
    if (options->binaries) {
        spec->kind = &BINARIES_SUITE;
        spec->source = path_absolute(options->binaries);
        return check_folder(options->binaries, "--binaries", error);
    }
    if (options->lit) {
        spec->kind = &LIT_SUITE;
        spec->source = path_absolute(options->lit);
        return check_folder(options->lit, "--lit", error);
    }
    spec->kind = &CMAKE_SUITE;
    return options->source ? from_source(options, spec, error) : from_build(options, spec, error);
}

/* Without configurations there is one folder, whose objects survive a change of arguments. Those
 * that differ only at run time come to the same name, and so share a build. */
static char *work_folder(const Run *run, const SuiteSpec *spec) {
    Digester digester = digester_new();
    digester_add(&digester, spec->source);
    digester_add(&digester, spec->build);
    if (run->options->configuration) {
        StrList env = environment_for_build(&spec->env);
        digester_add_list(&digester, &spec->arguments);
        digester_add_list(&digester, &env);
        strlist_free(&env);
    }
    return str_format("%s/work/%.8s", run->state, digester_finish(&digester).hex);
}

/* A test is not left to run for long after it is known to be too slow. */
static double test_timeout(const Options *options) {
    bool allowance_first =
        options->max_test_time > 0 && !options->probe_command &&
        (options->test_timeout <= 0 || options->max_test_time < options->test_timeout);
    return allowance_first ? options->max_test_time : options->test_timeout;
}

bool probe_spec(const Run *run, SuiteSpec *spec) {
    const Options *options = run->options;
    *spec = (SuiteSpec){
        .logs = str_dup(run->logs),
        .layout = {options->categories_dir, options->programs, options->combined,
                   options->exclude_variable},
        .step_timeout = options->step_timeout,
        .test_timeout = test_timeout(options),
        .trust_build = options->trust_build,
    };
    if (!choose_kind(options, spec, run->error)) {
        suite_spec_free(spec);
        return false;
    }
    strlist_add_all(&spec->arguments, &options->arguments);
    strlist_add_all(&spec->env, &options->env);
    strlist_add_all(&spec->run_env, &options->run_env);
    strlist_add_all(&spec->test_arguments, &options->test_arguments);
    spec->work = work_folder(run, spec);
    return true;
}
