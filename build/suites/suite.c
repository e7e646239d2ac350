#include "build/suites/suite.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"

static StrList copy_of(const StrList *list) {
    StrList copy = {0};
    strlist_add_all(&copy, list);
    return copy;
}

SuiteSpec suite_spec_copy(const SuiteSpec *spec) {
    SuiteSpec copy = *spec;
    copy.source = str_dup(spec->source);
    copy.build = str_dup(spec->build);
    copy.command = str_dup(spec->command);
    copy.units_file = str_dup(spec->units_file);
    copy.test_list = str_dup(spec->test_list);
    copy.work = str_dup(spec->work);
    copy.logs = str_dup(spec->logs);
    copy.arguments = copy_of(&spec->arguments);
    copy.env = copy_of(&spec->env);
    copy.focus = copy_of(&spec->focus);
    copy.edited = copy_of(&spec->edited);
    copy.run_env = copy_of(&spec->run_env);
    copy.test_arguments = copy_of(&spec->test_arguments);
    return copy;
}

static const char TOOLCHAIN[] = "{toolchain}";

/* The prefix must stay one word of data, whichever quotes the user put around the placeholder. */
static char *command_with_toolchain(const char *command, const char *prefix) {
    char *word = str_shell_word(prefix), quote = 0;
    Text out = {0};
    while (*command) {
        if (str_starts(command, TOOLCHAIN)) {
            const char around[] = {(char)(str_equal(word, prefix) ? '\0' : quote), '\0'};
            text_printf(&out, "%s%s%s", around, word, around);
            command += strlen(TOOLCHAIN);
            continue;
        }
        if (*command == '\\' && quote != '\'' && command[1])
            text_add_char(&out, *command++);
        else if (*command == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *command))
            quote = *command;
        text_add_char(&out, *command++);
    }
    free(word);
    return text_take(&out);
}

void suite_spec_set_toolchain(SuiteSpec *spec, const char *prefix) {
    StrList *lists[] = {&spec->arguments, &spec->env, &spec->run_env, &spec->test_arguments};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each (word, lists[i])
            str_set(word, str_replace(*word, TOOLCHAIN, prefix));
    if (spec->command)
        str_set(&spec->command, command_with_toolchain(spec->command, prefix));
}

void suite_spec_free(SuiteSpec *spec) {
    free(spec->source);
    free(spec->build);
    free(spec->command);
    free(spec->units_file);
    free(spec->test_list);
    free(spec->work);
    free(spec->logs);
    strlist_free(&spec->arguments);
    strlist_free(&spec->env);
    strlist_free(&spec->focus);
    strlist_free(&spec->edited);
    strlist_free(&spec->run_env);
    strlist_free(&spec->test_arguments);
    *spec = (SuiteSpec){0};
}

StrList suite_run_env(const Suite *suite) {
    StrList env = copy_of(&suite->spec.env);
    strlist_add_all(&env, &suite->spec.run_env);
    return env;
}

Suite *suite_new(const SuiteSpec *spec) {
    Suite *suite = mem_alloc(1, sizeof *suite);
    suite->spec = suite_spec_copy(spec);
    suite->description.kind = str_dup(spec->kind->name);
    suite->description.source = str_dup(spec->source);
    return suite;
}

void suite_free(Suite *suite) {
    if (!suite)
        return;
    if (suite->own)
        suite->spec.kind->release(suite);
    vec_each (unit, &suite->units) {
        free(unit->name);
        strlist_free(&unit->programs);
        strlist_free(&unit->data);
    }
    vec_free(&suite->units);
    map_free(&suite->by_name, free);
    free(suite->combined);
    free(suite->indivisible);
    strlist_free(&suite->filtered);
    strlist_free(&suite->notes);
    secrets_free(&suite->secrets);
    strlist_free(&suite->devices);
    test_list_free(&suite->test_list);
    strlist_free(&suite->set_aside);
    struct_clear(&SUITE_DESCRIPTION_TYPE, &suite->description);
    strlist_free(&suite->tools);
    suite_spec_free(&suite->spec);
    free(suite);
}

Unit *suite_add_unit(Suite *suite, const char *name) {
    size_t *index = mem_alloc(1, sizeof *index);
    *index = suite->units.count;
    free(map_put(&suite->by_name, name, index));
    vec_push(&suite->units, (Unit){.name = str_dup(name)});
    return &suite->units.items[suite->units.count - 1];
}

size_t suite_find_unit(const Suite *suite, const char *name) {
    const size_t *index = map_get(&suite->by_name, name);
    return index ? *index : NO_UNIT;
}

StrList suite_unit_names(const Suite *suite, const Bitset *units) {
    StrList names = {0};
    bitset_each (unit, units)
        strlist_add(&names, suite->units.items[unit].name);
    return names;
}

char *suite_new_log(const Suite *suite, const char *subject, Error *error) {
    static const char SUFFIX[] = ".log";
    char *name = str_format("%.80s-XXXXXX%s", path_name(subject), SUFFIX);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._-", *at))
            *at = '_';
    char *path = path_join(suite->spec.logs, name);
    free(name);
    int file = mkostemps(path, (int)strlen(SUFFIX), O_CLOEXEC);
    if (file >= 0) {
        close(file);
        unlink(path); /* made again below, with the user's umask in place of mkostemps's mode */
        file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (file >= 0 && close(file) == 0)
        return path;
    error_set(EXIT_INCONCLUSIVE, error, "cannot write %s: %s", path, strerror(errno));
    free(path);
    return NULL;
}
