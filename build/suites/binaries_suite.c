/* A folder of prebuilt test programs, as device runners get them. Each is a category. */
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/layout.h"
#include "build/suites/program.h"
#include "build/suites/unit_queue.h"
#include "build/toolchain/toolchain.h"

static const char PREFIX[] = "test_";

static bool is_test_name(const char *name, const Layout *layout) {
    return fnmatch(layout->programs ? layout->programs : "test_*", name, 0) == 0;
}

/* Artifact stores often drop the permission to execute. */
static bool check_permission(const char *path, Error *error) {
    Text start = {0};
    file_read(path, 0, &start, &(Error){0}); /* stops after one block */
    bool program = str_starts(text_view(&start), "\177ELF") && !strchr(path_name(path), '.');
    text_free(&start);
    return !program || fail_input(error, "%s is not executable; mend that with chmod +x", path);
}

/* The shell would run an empty file, and it would pass. */
static bool check_not_empty(const char *path, Error *error) {
    struct stat status;
    return stat(path, &status) != 0 || status.st_size ||
           fail_input(error, "%s is empty; copy it again", path);
}

static bool find_programs(const Suite *suite, Map *programs, StrList *names, Error *error) {
    const SuiteSpec *spec = &suite->spec;
    const char *combined = spec->layout.combined ? spec->layout.combined : SYCL_CTS_LAYOUT.combined;
    StrList files = folder_list(spec->source);
    vec_each (file, &files) {
        char *path = path_join(spec->source, *file);
        const char *name = *file + (str_starts(*file, PREFIX) ? strlen(PREFIX) : 0);
        bool test = is_test_name(*file, &spec->layout) && !str_equal(*file, combined) && *name;
        if (test && path_is_program(path)) {
            check_not_empty(path, error);
            free(map_put(programs, name, str_dup(*file)));
            strlist_add(names, name);
        } else if (test) {
            check_permission(path, error);
        }
        free(path);
    }
    strlist_free(&files);
    strlist_sort(names);
    return !error->status &&
           (names->count ||
            fail_input(error,
                       "%s holds no test programs; name a build's bin folder, or give "
                       "their names' pattern with --programs",
                       spec->source));
}

static bool prepare(Task *task, Suite *suite, const Observer *observer, Error *error) {
    (void)task, (void)observer;
    suite->own = mem_alloc(1, sizeof(DeviceCheck));
    Map programs = {0};
    StrList names = {0}, env = suite_run_env(suite);
    suite->ready = find_programs(suite, &programs, &names, error);
    Digester digester = {0};
    vec_each (name, &names) {
        Unit *unit = suite_add_unit(suite, *name);
        unit->sources = 1;
        strlist_add(&unit->programs, map_get(&programs, *name));
        char *path = path_join(suite->spec.source, unit->programs.items[0]);
        DIGEST_ADD(&digester, key_identity(path));
        free(path);
    }
    suite->inputs = digester_finish(&digester);
    suite->runtime = runtime_digest(NULL, &env);
    map_free(&programs, free);
    strlist_free(&names);
    strlist_free(&env);
    return suite->ready;
}

static void release(Suite *suite) {
    free(suite->own);
}

static Reaction run_program(Task *task, const Probing *probing, size_t unit) {
    const Suite *suite = probing->suite;
    const char *name = suite->units.items[unit].programs.items[0];
    char *path = path_join(suite->spec.source, name);
    Program program = {unit, name, path, .folder = suite->spec.source};
    Step step;
    Reaction reaction = program_run(task, probing, suite->own, &program, &step);
    free(path);
    return reaction;
}

static bool survey(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                   Error *error) {
    unit_queue_run(task, &(Probing){suite, observer, error}, plan->units, run_program);
    return !error->status;
}

const SuiteKind BINARIES_SUITE = {
    .name = "binaries", .prepare = prepare, .release = release, .survey = survey};
