/* Prebuilt test programs in a folder and the folders below it, as device runners get them. Each is
 * a category. */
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
enum { MOST_FOLDERS = 100000 };

typedef struct {
    Suite *suite;
    StrList programs; /* relative to the top folder */
    StrList folders;  /* those that are still to be searched come last */
    Map seen;         /* links may lead to one folder or program several times */
    Error *error;
} Search;

static bool is_test_name(const Suite *suite, const char *name) {
    const Layout *layout = &suite->spec.layout;
    return (fnmatch(str_or(layout->programs, "test_*"), name, 0) == 0 ||
            test_list_starts(&suite->test_list, name)) &&
           !str_equal(name, PREFIX) &&
           !str_equal(name, str_or(layout->combined, SYCL_CTS_LAYOUT.combined));
}

/* Artifact stores often drop the permission to execute, and the targets of links. A build folder
 * has objects, data and helper scripts of such names too, but those have a suffix. */
static void check_unusable(const Search *search, const char *path) {
    Text start = {0};
    file_read(path, 0, &start, &(Error){0}); /* stops after one block */
    bool script = str_starts(text_view(&start), "#!"), suffix = strchr(path_name(path), '.');
    if (!path_exists(path))
        error_set(EXIT_BAD_INPUT, search->error, "%s is a link to nothing; copy the program itself",
                  path);
    else if (!suffix && (script || str_starts(text_view(&start), "\177ELF")))
        error_set(EXIT_BAD_INPUT, search->error, "%s is not executable; mend that with chmod +x",
                  path);
    else if (script)
        strlist_take(&search->suite->notes,
                     str_format("%s is not executable, and was not run.", path));
    text_free(&start);
}

/* The shell would run an empty file, and it would pass. */
static bool check_not_empty(const char *path, Error *error) {
    struct stat status;
    return stat(path, &status) != 0 || status.st_size ||
           fail_input(error, "%s is empty; copy it again", path);
}

/* One program under two names is two tests, since it may look at its name. */
static bool is_new(Search *search, const char *path, const char *name) {
    char *real = path_absolute(path), *key = str_format("%s\n%s", real, name);
    bool fresh = !map_put(&search->seen, key, search);
    free(key);
    free(real);
    return fresh;
}

/* A state folder has a journal, and may hold builds of its own. */
static bool may_hold_tests(const char *path) {
    const char *name = path_name(path);
    return *name != '.' && !str_equal(name, "CMakeFiles") && !path_exists_in(path, "journal.jsonl");
}

static void search_folder(Search *search, size_t index) {
    const char *top = search->suite->spec.source;
    char *folder = path_join(top, search->folders.items[index]);
    StrList names = folder_list(folder);
    vec_each (name, &names) {
        char *relative =
                 str_format("%s%s%s", search->folders.items[index], index ? "/" : "", *name),
             *path = path_join(top, relative);
        if (path_is_folder(path)) {
            if (may_hold_tests(path) && is_new(search, path, ""))
                strlist_add(&search->folders, relative);
        } else if (is_test_name(search->suite, *name)) {
            if (!path_is_program(path))
                check_unusable(search, path);
            else if (check_not_empty(path, search->error) && is_new(search, path, *name))
                strlist_add(&search->programs, relative);
        }
        free(path);
        free(relative);
    }
    strlist_free(&names);
    free(folder);
}

/* Those nearer to the top come first. */
static StrList find_programs(Suite *suite, Error *error) {
    Search search = {suite, .error = error};
    strlist_add(&search.folders, "");
    is_new(&search, suite->spec.source, "");
    for (size_t i = 0; i < search.folders.count && i < MOST_FOLDERS && !error->status; i++)
        search_folder(&search, i);
    if (search.folders.count > MOST_FOLDERS)
        error_set(EXIT_BAD_INPUT, error,
                  "%s has more than %d folders; name the one with the programs", suite->spec.source,
                  MOST_FOLDERS);
    if (!search.programs.count)
        error_set(EXIT_BAD_INPUT, error,
                  "%s holds no test programs; name a build's bin folder, or give "
                  "their names' pattern with --programs",
                  suite->spec.source);
    strlist_free(&search.folders);
    map_free(&search.seen, NULL);
    return search.programs;
}

static const char *without_prefix(const char *program) {
    const char *name = path_name(program);
    return name + (str_starts(name, PREFIX) ? strlen(PREFIX) : 0);
}

/* Maps each category's name to its program. That name is the program's own, after its folders if
 * another program has the same. */
static Map name_programs(const StrList *programs, StrList *names) {
    Map first = {0}, shared = {0}, named = {0};
    vec_each_pointer (program, programs)
        if (map_put(&first, without_prefix(program), program))
            map_put(&shared, without_prefix(program), program);
    vec_each_pointer (program, programs) {
        const char *own = without_prefix(program);
        int folders = map_get(&shared, own) ? (int)(path_name(program) - program) : 0;
        char *name = str_format("%.*s%s", folders, program, own);
        if (map_get(&named, name))
            str_set(&name, str_dup(program));
        map_put(&named, name, program);
        strlist_take(names, name);
    }
    strlist_sort(names);
    map_free(&first, NULL);
    map_free(&shared, NULL);
    return named;
}

static bool prepare(Task *task, Suite *suite, const Observer *observer, Error *error) {
    (void)task, (void)observer;
    suite->own = mem_alloc(1, sizeof(DeviceCheck));
    StrList programs = find_programs(suite, error), names = {0}, env = suite_run_env(suite);
    Map named = name_programs(&programs, &names);
    suite->ready = !error->status;
    Digester digester = {0};
    vec_each (name, &names) {
        Unit *unit = suite_add_unit(suite, *name);
        unit->sources = 1;
        strlist_add(&unit->programs, map_get(&named, *name));
        char *path = path_join(suite->spec.source, unit->programs.items[0]);
        DIGEST_ADD(&digester, key_identity(path));
        free(path);
    }
    suite->inputs = digester_finish(&digester);
    suite->runtime = runtime_digest(NULL, &env);
    map_free(&named, NULL);
    strlist_free(&programs);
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
    char *path = path_join(suite->spec.source, name), *folder = path_folder(path);
    Program program = {unit, name, path, .folder = folder};
    Step step;
    Reaction reaction = program_run(task, probing, suite->own, &program, &step);
    free(folder);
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
