/* GoogleTest writes its XML and JSON reports only at the end of a run, so a crash would lose them.
 * Its console marks the start and the end of each case and flushes both, so that is what is read.
 */
#include <ctype.h>

#include "base/file.h"
#include "base/str.h"
#include "build/frameworks/framework.h"
#include "build/process/environment.h"

static bool recognises(const char *program) {
    return file_mentions(program, "GTEST_SHARD_STATUS_FILE") ||
           file_mentions(program, "libgtest.so");
}

/* What follows the flag's name in this word, or NULL if it is not that flag. */
static const char *flag_value(const char *word, const char *name) {
    word += strspn(word, "-");
    if (!str_starts(word, "gtest_") && !str_starts(word, "gtest-"))
        return NULL;
    word += strlen("gtest_");
    if (!str_starts(word, name))
        return NULL;
    word += strlen(name);
    return *word == '=' ? word + 1 : *word ? NULL : "1";
}

/* The last flag wins, and any flag wins over the variable. */
static const char *setting(const TestCommand *command, const char *name, const char *variable) {
    const char *value = environment_get(&command->env, variable);
    for (size_t i = command->first_argument; i < command->words.count; i++)
        value = str_or(flag_value(command->words.items[i], name), value);
    return value;
}

static bool is_on(const char *value) {
    return value && !strchr("0fF", *value);
}

static void remove_flag(TestCommand *command, const char *name) {
    for (size_t i = command->words.count; i-- > command->first_argument;)
        if (flag_value(command->words.items[i], name))
            test_command_remove(command, i, 1);
}

/* A seed of 0 stands for the time. All cases are shuffled, whether selected or not, so with one
 * seed any selection keeps its order. */
static void fix_order(TestCommand *command) {
    const char *seed = setting(command, "random_seed", "GTEST_RANDOM_SEED");
    if (is_on(setting(command, "shuffle", "GTEST_SHUFFLE")) && (!seed || !strtol(seed, NULL, 10)))
        strlist_add(&command->words, "--gtest_random_seed=" FIXED_SEED);
}

static size_t number_in(const TestCommand *command, const char *variable) {
    return strtoul(str_or(environment_get(&command->env, variable), "0"), NULL, 10);
}

static bool is_disabled(const char *name) {
    return str_starts(name, "DISABLED_") || strstr(name, ".DISABLED_") ||
           strstr(name, "/DISABLED_");
}

/* A listing names each suite, as "Queue.", and below it each of its cases, indented by two spaces.
 * Either may be followed by a comment. */
static StrList read_listing(char *text) {
    StrList names = {0};
    const char *suite = NULL;
    for (char *line; (line = str_next_line(&text));) {
        char *comment = strstr(line, "  # ");
        if (comment)
            *comment = '\0';
        if (suite && str_starts(line, "  ") && isgraph((unsigned char)line[2]))
            strlist_take(&names, str_format("%s%s", suite, line + 2));
        else
            suite = str_ends(line, ".") && !strchr(line, ' ') ? line : NULL;
    }
    return names;
}

/* A listing honours the filter, but shows disabled cases and those of other shards too. */
static void list(const Query *query, const TestCommand *command, CaseListing *listing) {
    TestCommand asking = test_command_copy(command);
    remove_flag(&asking, "output");
    strlist_add(&asking.env, "GTEST_OUTPUT");
    strlist_add(&asking.words, "--gtest_list_tests");
    char *output = query_output(query, &asking);
    StrList names = read_listing(output);
    bool with_disabled =
        is_on(setting(command, "also_run_disabled_tests", "GTEST_ALSO_RUN_DISABLED_TESTS"));
    size_t shards = number_in(command, "GTEST_TOTAL_SHARDS"), runnable = 0;
    size_t shard = number_in(command, "GTEST_SHARD_INDEX");
    vec_each (name, &names)
        if ((with_disabled || !is_disabled(*name)) && (!shards || runnable++ % shards == shard))
            strlist_add(&listing->cases, *name);
    strlist_free(&names);
    free(output);
    test_command_free(&asking);
}

/* A filter has no escapes. Only a case that is registered at run time can hold these characters,
 * and a question mark matches them. */
static char *filter_flag(const char *sign, const StrList *names) {
    Text flag = {0};
    text_printf(&flag, "--gtest_filter=%s", sign);
    vec_each (name, names) {
        text_add(&flag, name == names->items ? "" : ":");
        for (const char *at = *name; *at; at++)
            text_add_bytes(&flag, strchr(":-*", *at) ? "?" : at, 1);
    }
    return text_take(&flag);
}

static bool select_cases(TestCommand *command, const CaseListing *listing, const StrList *cases,
                         const char *file, Error *error) {
    (void)listing;
    remove_flag(command, "filter");
    remove_flag(command,
                "output"); /* the user's report of the whole must not become one of a part */
    if (environment_get(&command->env, "GTEST_OUTPUT"))
        strlist_add(&command->env, "GTEST_OUTPUT=");
    if (number_in(command, "GTEST_TOTAL_SHARDS"))
        strlist_add_words(&command->env, "GTEST_TOTAL_SHARDS=1", "GTEST_SHARD_INDEX=0", NULL);
    char *flag = filter_flag("", cases);
    bool fits = strlen(flag) <= LONGEST_SELECTION, selected = fits || file_write(file, flag, error);
    strlist_take(&command->words, fits ? str_dup(flag) : str_format("--gtest_flagfile=%s", file));
    free(flag);
    return selected;
}

static StrList filter(const StrList *skipped, const StrList *rest) {
    (void)rest;
    StrList words = {0};
    strlist_take(&words, filter_flag("-", skipped));
    return words;
}

/* These settings would hide or change the marks, or report cases as skipped that never started.
 * Variables undo them, since an older GoogleTest refuses to run with a flag that it does not know.
 */
static void add_report(TestCommand *command, const char *report) {
    (void)report;
    remove_flag(command, "brief");
    remove_flag(command, "color");
    remove_flag(command, "fail_fast");
    strlist_add_words(&command->env, "GTEST_BRIEF=0", "GTEST_COLOR=no", "GTEST_FAIL_FAST=0", NULL);
}

/* A mark may follow output that did not end its line. */
static const char *after_mark(const char *line, const char *mark) {
    const char *found = strstr(line, mark);
    return found ? found + strlen(mark) : NULL;
}

static bool ends_case(const char *line, const char *mark, const char *name) {
    const char *rest = after_mark(line, mark);
    return rest && str_starts(rest, name) && strchr(" ,", rest[strlen(name)]);
}

static void read_line(CaseReader *reader, const char *line) {
    const char *starting = reader->running ? NULL : after_mark(line, "[ RUN      ] ");
    if (starting)
        case_reader_begin(reader, starting);
    if (!reader->running) {
        const char *tally = after_mark(line, "[==========] ");
        reader->complete = tally ? isdigit((unsigned char)*tally) : reader->complete;
        return;
    }
    case_reader_add_output(reader, line);
    case_reader_add_output(reader, "\n");
    if (ends_case(line, "[       OK ] ", reader->running))
        case_reader_end(reader, CASE_PASS);
    else if (ends_case(line, "[  FAILED  ] ", reader->running))
        case_reader_end(reader, CASE_FAIL);
    else if (ends_case(line, "[  SKIPPED ] ", reader->running))
        case_reader_end(reader, CASE_SKIP);
}

/* gtest_discover_tests makes a ctest test of each case, and looks for the mark of a skip. */
static bool skips_alike(const TestCommand *command, const char *pattern) {
    const char *chosen = setting(command, "filter", "GTEST_FILTER");
    return chosen && !strpbrk(chosen, ":*?-") && strstr(pattern, "[  SKIPPED ");
}

const Framework GOOGLETEST_FRAMEWORK = {
    .name = "googletest",
    .recognises = recognises,
    .fix_order = fix_order,
    .list = list,
    .select = select_cases,
    .filter = filter,
    .add_report = add_report,
    .read_line = read_line,
    .skips_alike = skips_alike,
};
