#include "build/suites/cmake/ctest_properties.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"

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

void ctest_read_tests(Listing *listing, const cJSON *list, CtestTests *tests) {
    listing->generates_resources = any_generates_resources(list);
    json_each (entry, json_get(list, "tests"))
        add_test(listing, entry, tests);
}
