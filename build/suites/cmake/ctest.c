/* ctest leaves out the command of a test whose program is not built yet. So it is run on a test
 * file of ours, which reads the build's and puts a program that exists before each command. */
#include "build/suites/cmake/ctest.h"

#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/ctest_properties.h"

/* EVAL keeps arguments that are empty or that hold semicolons. */
static const char TEST_FILE[] =
    "function(add_test name)\n"
    "  set(file \"${CMAKE_CURRENT_LIST_FILE}\")\n"
    "  if(NOT COMMAND cmake_language)\n"
    "    _add_test(\"${name}\" /bin/sh \"${file}\" ${ARGN})\n"
    "    return()\n"
    "  endif()\n"
    "  set(words \"\")\n"
    "  math(EXPR last \"${ARGC} - 1\")\n"
    "  foreach(i RANGE 1 ${last})\n"
    "    set(words \"${words} \\\"\\${ARGV${i}}\\\"\")\n"
    "  endforeach()\n"
    "  cmake_language(EVAL CODE \"_add_test(\\\"\\${name}\\\" /bin/sh \\\"\\${file}\\\" "
    "${words})\")\n"
    "endfunction()\n"
    "subdirs(\"$ENV{CTSBISECT_BUILD}\")\n";
static const char PLAIN_TEST_FILE[] = "subdirs(\"$ENV{CTSBISECT_BUILD}\")\n";
/* ctest would run these even to list the tests, and in our folder. So it only writes them down. */
static const char CUSTOM_FILE[] =
    "include(\"$ENV{CTSBISECT_BUILD}/CTestCustom.cmake\" OPTIONAL)\n"
    "foreach(when PRE POST)\n"
    "  file(WRITE \"${CMAKE_CURRENT_LIST_DIR}/${when}\" \"${CTEST_CUSTOM_${when}_TEST}\")\n"
    "  unset(CTEST_CUSTOM_${when}_TEST)\n"
    "endforeach()\n";
enum { LARGEST_LIST_MB = 256 };
static const double LIST_TIMEOUT = 600;

/* include(CTest) writes it there. */
static double default_timeout(const char *build) {
    static const char KEY[] = "\nTimeOut:";
    char *path = path_join(build, "DartConfiguration.tcl");
    char *text = file_contents(path, MEGABYTES(1));
    const char *line = text ? strstr(text, KEY) : NULL;
    double seconds = line ? strtod(line + strlen(KEY), NULL) : 0;
    free(text);
    free(path);
    return seconds;
}

static bool write_test_files(const char *folder, const char *text, Error *error) {
    char *tests = path_join(folder, TEST_FILE_NAME),
         *custom = path_join(folder, "CTestCustom.cmake");
    bool written = folder_make(folder, error) && file_write(tests, text, error) &&
                   file_write(custom, CUSTOM_FILE, error);
    free(custom);
    free(tests);
    return written;
}

static void read_commands(const char *folder, const char *name, StrList *commands) {
    char *path = path_join(folder, name), *text = file_contents(path, MEGABYTES(1));
    strlist_free(commands);
    strlist_add_split(commands, str_or(text, ""), ";");
    free(text);
    free(path);
}

static cJSON *ask_ctest(Task *task, const Listing *listing, const char *folder, Error *error) {
    char *program = str_shell_word(listing->ctest);
    char *script = str_format("%s --show-only=json-v1 >tests.json", program);
    char *path = path_join(folder, "tests.json");
    StrList env = {0};
    strlist_add_all(&env, &listing->env);
    strlist_take(&env, str_format("CTSBISECT_BUILD=%s", listing->tree->folder));
    JobResult result;
    char *said = job_output(task,
                            &(JobSpec){JOB_QUERY, .script = script, .folder = folder, .env = &env,
                                       .timeout = LIST_TIMEOUT},
                            &result);
    char *text = job_passed(&result) ? file_contents(path, MEGABYTES(LARGEST_LIST_MB)) : NULL;
    /* The project's test files may print something first. */
    const char *start = !text || *text == '{' ? text : strstr(text, "\n{\n");
    cJSON *list = start ? json_parse(start, "ctest's list of tests", error) : NULL;
    if (!start)
        error_set(EXIT_INCONCLUSIVE, error, "ctest cannot list the tests of %s: %s%.600s",
                  listing->tree->folder, result.problem, str_trim(said));
    strlist_free(&env);
    free(text);
    free(said);
    free(path);
    free(script);
    free(program);
    return list;
}

bool ctest_list(Task *task, const Suite *suite, const Tree *tree, CtestTests *tests,
                CustomCommands *custom, Error *error) {
    if (!path_exists_in(tree->folder, TEST_FILE_NAME))
        return true;
    const char *own = cache_get(&tree->cache, "CMAKE_CTEST_COMMAND");
    char *top = path_join(tree->folder, TEST_FILE_NAME);
    Listing listing = {tree,
                       str_dup(own && path_is_program(own) ? own : "ctest"),
                       suite_run_env(suite),
                       default_timeout(tree->folder),
                       file_mentions(top, "set(CTEST_RESOURCE_SPEC_FILE "),
                       .own_folder = path_join(suite->spec.work, "ctest")};
    char *folder = job_scratch_file(task);
    cJSON *list = write_test_files(folder, TEST_FILE, error) &&
                          write_test_files(listing.own_folder, PLAIN_TEST_FILE, error)
                      ? ask_ctest(task, &listing, folder, error)
                      : NULL;
    ctest_read_tests(&listing, list, tests);
    read_commands(folder, "PRE", &custom->before);
    read_commands(folder, "POST", &custom->after);
    bool listed = list != NULL;
    cJSON_Delete(list);
    folder_remove(folder, &(Error){0});
    free(folder);
    strlist_free(&listing.env);
    free(listing.own_folder);
    free(listing.ctest);
    free(top);
    return listed;
}

void ctest_test_free(CtestTest *test) {
    StrList *lists[] = {&test->depends, &test->locks, &test->fixtures_required,
                        &test->fixtures_set_up, &test->fixtures_cleaned_up};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strlist_free(lists[i]);
    test_spec_free(&test->spec);
    free(test->defined_in);
}
