/* ctest leaves out the command of a test whose program is not built yet. So it is run on a test
 * file of ours, which reads the build's and puts a program that exists before each command. */
#include "build/suites/cmake/ctest.h"

#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"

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
static const char TEST_FILE_NAME[] = "CTestTestfile.cmake";
enum { ADDED_WORDS = 2, LARGEST_LIST_MB = 256 };
static const double LIST_TIMEOUT = 600;

typedef struct {
    const Tree *tree;
    char *ctest;
    StrList env; /* of tests */
    double default_timeout;
    bool has_resources; /* the build names a file of them */
    bool generates_resources;
    char
        *own_folder; /* in which ctest runs a test, so that its logs in the build stay the user's */
} Listing;

static const cJSON *property(const cJSON *test, const char *name) {
    json_each (entry, json_get(test, "properties"))
        if (str_equal(json_text(entry, "name"), name))
            return entry;
    return NULL;
}

static StrList list_property(const cJSON *test, const char *name) {
    return json_strings(json_get(property(test, name), "value"));
}

static char *joined(const char *first, const char *separator, const char *second) {
    return str_format("%s%s%s", first, *first && *second ? separator : "", second);
}

/* The variable after an entry of ENVIRONMENT_MODIFICATION, or NULL if that unsets it. */
static char *modified(const char *operation, const char *operand, const char *now,
                      const char *at_first) {
    const char *separator = str_starts(operation, "path_list_")    ? ":"
                            : str_starts(operation, "cmake_list_") ? ";"
                                                                   : "";
    if (str_ends(operation, "_append"))
        return joined(str_or(now, ""), separator, operand);
    if (str_ends(operation, "_prepend"))
        return joined(operand, separator, str_or(now, ""));
    return str_dup(str_equal(operation, "set")     ? operand
                   : str_equal(operation, "reset") ? at_first
                                                   : NULL);
}

/* Each is NAME=OPERATION:OPERAND. */
static void modify_environment(const Listing *listing, StrList modifications, StrList *env) {
    StrList at_first = {0}, now = {0};
    strlist_add_all(&at_first, &listing->env);
    strlist_add_all(&at_first, env);
    strlist_add_all(&now, &at_first);
    vec_each_pointer (entry, &modifications) {
        char *operand = entry;
        const char *name = strsep(&operand, "="), *operation = strsep(&operand, ":");
        if (!operand)
            continue;
        char *value = modified(operation, operand, environment_get(&now, name),
                               environment_get(&at_first, name));
        strlist_take(&now, value ? str_format("%s=%s", name, value) : str_dup(name));
        strlist_add(env, now.items[now.count - 1]);
        free(value);
    }
    strlist_free(&now);
    strlist_free(&at_first);
    strlist_free(&modifications);
}

/* The short form of add_test names a program in the test's own folder, or else on PATH. */
static void find_program(const Tree *tree, CtestTest *test) {
    char **program = &test->spec.command.items[0];
    const char *folders[] = {test->spec.folder, test->defined_in};
    for (size_t i = 0; **program != '/' && i < COUNT_OF(folders); i++) {
        char *path = path_join(folders[i], *program);
        size_t edge = ninja_edge_making(tree->graph, path);
        if (path_is_program(path) ||
            (edge != NO_EDGE && ninja_edge_kind(tree->graph, edge) != EDGE_PHONY))
            str_set(program, str_dup(path));
        free(path);
    }
}

static char *pattern_for(const char *name) {
    Text pattern = {0};
    text_add_char(&pattern, '^');
    for (; *name; name++) {
        if (strchr("^$.[]()|?+*\\", *name))
            text_add_char(&pattern, '\\');
        text_add_char(&pattern, *name);
    }
    text_add_char(&pattern, '$');
    return text_take(&pattern);
}

static char *ctest_script(const Listing *listing, const char *name) {
    char *pattern = pattern_for(name);
    StrList words = {0};
    strlist_add_words(&words, listing->ctest, "--output-on-failure", "-R", pattern, NULL);
    char *command = strlist_command(&words), *folder = str_shell_word(listing->tree->folder);
    char *script = str_format("cd %s && %s", folder, command);
    free(folder);
    free(command);
    strlist_free(&words);
    free(pattern);
    return script;
}

static void read_judgement(const cJSON *entry, TestSpec *spec) {
    spec->pass_patterns = list_property(entry, "PASS_REGULAR_EXPRESSION");
    spec->fail_patterns = list_property(entry, "FAIL_REGULAR_EXPRESSION");
    spec->skip_patterns = list_property(entry, "SKIP_REGULAR_EXPRESSION");
    spec->has_skip_code = property(entry, "SKIP_RETURN_CODE") != NULL;
    spec->skip_code = (int)json_number(property(entry, "SKIP_RETURN_CODE"), "value", 0);
    spec->will_fail = json_flag(property(entry, "WILL_FAIL"), "value");
    spec->disabled = json_flag(property(entry, "DISABLED"), "value");
    spec->required_files = list_property(entry, "REQUIRED_FILES");
}

static void read_start(const Listing *listing, const cJSON *entry, TestSpec *spec) {
    spec->name = str_dup(json_text_or(entry, "name", ""));
    spec->folder = path_join(listing->tree->folder,
                             json_text_or(property(entry, "WORKING_DIRECTORY"), "value", "."));
    spec->env = list_property(entry, "ENVIRONMENT");
    modify_environment(listing, list_property(entry, "ENVIRONMENT_MODIFICATION"), &spec->env);
    spec->timeout = json_number(property(entry, "TIMEOUT"), "value", listing->default_timeout);
    spec->processors = (size_t)json_number(property(entry, "PROCESSORS"), "value", 1);
    spec->alone = json_flag(property(entry, "RUN_SERIAL"), "value");
}

static bool needs_ctest(const CtestTest *test) {
    const TestSpec *spec = &test->spec;
    return spec->pass_patterns.count || spec->fail_patterns.count || spec->skip_patterns.count ||
           spec->will_fail || spec->has_skip_code || spec->required_files.count ||
           test->fixtures_required.count || spec->ctest_words.count;
}

/* ctest deals out resources, and moves a time limit as the output comes. It sees one test at a
 * time, so a lock keeps two from getting the same resource. We run the fixtures ourselves, but for
 * a setup that may generate the file of resources. */
static void leave_to_ctest(const Listing *listing, const cJSON *entry, CtestTest *test) {
    bool groups = property(entry, "RESOURCE_GROUPS") != NULL;
    bool generated = groups && listing->generates_resources && test->fixtures_required.count;
    if (!generated && !(groups && listing->has_resources) &&
        !property(entry, "TIMEOUT_AFTER_MATCH"))
        return;
    StrList *words = &test->spec.ctest_words;
    strlist_add(words, "env");
    strlist_take(words, str_format("CTSBISECT_BUILD=%s", listing->tree->folder));
    strlist_add_words(words, listing->ctest, "--test-dir", listing->own_folder,
                      "--output-on-failure", "--no-tests=error", generated ? "-FC" : "-FA", ".*",
                      "--timeout", NULL);
    strlist_take(words, str_format("%g", listing->default_timeout));
    strlist_add(words, "-R");
    strlist_take(words, pattern_for(test->spec.name));
    strlist_add(&test->locks, listing->own_folder);
}

static void add_test(const Listing *listing, const cJSON *entry, CtestTests *tests) {
    StrList words = json_strings(json_get(entry, "command"));
    if (words.count > ADDED_WORDS) {
        CtestTest test = {.defined_in = path_folder(words.items[1]),
                          .discovered = !str_equal(path_name(words.items[1]), TEST_FILE_NAME),
                          .depends = list_property(entry, "DEPENDS"),
                          .locks = list_property(entry, "RESOURCE_LOCK"),
                          .fixtures_required = list_property(entry, "FIXTURES_REQUIRED"),
                          .fixtures_set_up = list_property(entry, "FIXTURES_SETUP"),
                          .fixtures_cleaned_up = list_property(entry, "FIXTURES_CLEANUP")};
        for (size_t i = ADDED_WORDS; i < words.count; i++)
            strlist_add(&test.spec.command, words.items[i]);
        read_start(listing, entry, &test.spec);
        read_judgement(entry, &test.spec);
        find_program(listing->tree, &test);
        leave_to_ctest(listing, entry, &test);
        if (needs_ctest(&test))
            test.spec.ctest_script = ctest_script(listing, test.spec.name);
        vec_push(tests, test);
    }
    strlist_free(&words);
}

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

/* Older versions of ctest leave the property out of their list. */
static bool any_generates_resources(const cJSON *list) {
    json_each (entry, json_get(list, "tests")) {
        const cJSON *file = cJSON_GetArrayItem(json_get(entry, "command"), ADDED_WORDS - 1);
        if (property(entry, "FIXTURES_SETUP") && cJSON_IsString(file) &&
            file_mentions(file->valuestring, "GENERATED_RESOURCE_SPEC_FILE"))
            return true;
    }
    return false;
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
    listing.generates_resources = any_generates_resources(list);
    json_each (entry, json_get(list, "tests"))
        add_test(&listing, entry, tests);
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
