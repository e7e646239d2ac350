#include "build/suites/test_list.h"

#include <strings.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"

static const char DEVICE_PREFIX[] = "CL_DEVICE_TYPE_";
enum { MOST_RUNS = 10000 };

static bool is_device_type(const char *field) {
    return strncasecmp(field, DEVICE_PREFIX, strlen(DEVICE_PREFIX)) == 0;
}

/* The harness takes "gpu" as well as "CL_DEVICE_TYPE_GPU". */
static bool is_our_device(const char *type, const StrList *env) {
    const char *ours = str_or(environment_get(env, "CL_DEVICE_TYPE"), "default");
    return strcasecmp(type + strlen(DEVICE_PREFIX),
                      ours + (is_device_type(ours) ? strlen(DEVICE_PREFIX) : 0)) == 0;
}

/* Cuts the next field off *cursor. A spreadsheet puts quotes around one that holds a comma. */
static char *next_field(char **cursor, bool last) {
    char *field = *cursor + strspn(*cursor, " \t");
    char *closing = *field == '"' ? (last ? strrchr : strchr)(field + 1, '"') : NULL;
    char *comma = last ? NULL : strchr(closing ? closing : field, ',');
    *cursor = comma ? comma + 1 : NULL;
    if (comma)
        *comma = '\0';
    if (closing)
        *closing = '\0';
    return str_trim(closing ? field + 1 : field);
}

static void run_free(TestRun *run) {
    free(run->program);
    free(run->name);
    strlist_free(&run->arguments);
}

static void add_run(TestList *list, const char *command) {
    StrList words = {0};
    strlist_add_shell_words(&words, command);
    TestRun run = {.program = str_dup(words.count ? words.items[0] : "")};
    for (size_t i = 1; i < words.count; i++)
        strlist_add(&run.arguments, words.items[i]);
    run.name = run.arguments.count ? strlist_join(&run.arguments, " ") : NULL;
    strlist_free(&words);
    vec_each (earlier, &list->runs)
        if (test_run_starts(earlier, run.program) && str_equal(earlier->name, run.name)) {
            run_free(&run);
            return;
        }
    vec_push(&list->runs, run);
}

/* A spreadsheet fills short rows up with commas. */
static char *without_empty_cells(char *line) {
    size_t length = strlen(line);
    while (length && strchr(", \t", line[length - 1]))
        line[--length] = '\0';
    return str_trim(line);
}

/* Returns false if the line has no command. */
static bool read_line(char *line, const StrList *env, TestList *list) {
    const char *first = next_field(&line, false), *type = is_device_type(first) ? first : NULL;
    if (type && line)
        next_field(&line, false);
    const char *command = line ? next_field(&line, true) : "";
    if (*command && type && !is_our_device(type, env))
        strlist_add_once(&list->other_devices, type);
    else if (*command)
        add_run(list, command);
    return *command;
}

bool test_list_parse(char *text, const char *path, const StrList *env, TestList *list,
                     Error *error) {
    *list = (TestList){0};
    char *cursor = str_skip_bom(text);
    size_t number = 0, count = 0;
    for (char *line; number++, (line = str_next_line(&cursor));) {
        line = without_empty_cells(line);
        if (!*line || *line == '#' || str_starts(line, "\"#"))
            continue;
        if (++count > MOST_RUNS)
            return fail_input(error, "%s has more than %d runs; is it the right file?", path,
                              MOST_RUNS);
        if (strchr(line, '\r') || !read_line(line, env, list))
            return fail_input(error,
                              "%s:%zu: this is no line of a test list; write TITLE,PROGRAM and its "
                              "arguments, and end lines with LF or CRLF",
                              path, number);
    }
    return list->runs.count ||
           fail_input(error, "%s starts no program%s", path,
                      list->other_devices.count
                          ? " on this type of device; give --run-env CL_DEVICE_TYPE=TYPE"
                          : "");
}

bool test_list_read(const char *path, const StrList *env, TestList *list, Error *error) {
    *list = (TestList){0};
    Text text = {0};
    bool read = file_read_text(path, MEGABYTES(4), &text, error) &&
                test_list_parse(text.bytes, path, env, list, error);
    text_free(&text);
    return read;
}

void test_list_free(TestList *list) {
    vec_each (run, &list->runs)
        run_free(run);
    vec_free(&list->runs);
    strlist_free(&list->other_devices);
}

bool test_run_starts(const TestRun *run, const char *program) {
    return str_equal(path_name(run->program), path_name(program));
}

bool test_list_starts(const TestList *list, const char *program) {
    vec_each (run, &list->runs)
        if (test_run_starts(run, program))
            return true;
    return false;
}
