/* Makes and changes results, and keeps the last one of each command in the state folder. */
#include "bisect/result/result.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "base/version.h"

enum { LONGEST_SENTENCE = 4096 };

Result *result_new(const char *command) {
    Result *result = mem_alloc(1, sizeof *result);
    result->format = RESULT_FORMAT;
    result->version = str_dup(CTSBISECT_VERSION);
    result->command = str_dup(command);
    result->status = RESULT_CLEAN;
    return result;
}

Result *result_copy(const Result *result) {
    return struct_copy(&RESULT_TYPE, result);
}

void result_free(Result *result) {
    struct_free(&RESULT_TYPE, result);
}

void results_free(Results *results) {
    vec_each_pointer (result, results)
        result_free(result);
    vec_free(results);
}

void result_set_inconclusive(Result *result, const char *format, ...) {
    char reason[LONGEST_SENTENCE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    result->status = RESULT_INCONCLUSIVE;
    if (!result->reason)
        result->reason = str_dup(reason);
}

void result_add_note(Result *result, const char *format, ...) {
    char note[LONGEST_SENTENCE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    strlist_add(&result->notes, note);
}

void result_add_next(Result *result, const char *why, const char *command) {
    NextCommand *next = mem_alloc(1, sizeof *next);
    *next = (NextCommand){.why = str_dup(why), .command = str_dup(command)};
    vec_push(&result->next, next);
}

void result_clear_next(Result *result) {
    vec_each_pointer (next, &result->next)
        struct_free(&NEXT_COMMAND_TYPE, next);
    vec_free(&result->next);
}

int result_exit_status(const Result *result) {
    if (result->status == RESULT_INCONCLUSIVE)
        return EXIT_INCONCLUSIVE;
    return result->status == RESULT_CLEAN ? EXIT_CLEAN : EXIT_FOUND;
}

static char *saved_path(const char *state, const char *command) {
    return str_format("%s/results/%s.json", state, command ? command : "last");
}

Result *result_read_last(const char *state, const char *command, Error *error) {
    char *path = saved_path(state, command);
    Result *result = path_exists(path) ? result_read(path, error) : NULL;
    if (!result)
        error_set(EXIT_BAD_INPUT, error,
                  "there is no result in %s yet; run `ctsbisect %s` first, or give --state", state,
                  command ? command : "categories");
    free(path);
    return result;
}

bool result_save(const char *state, const Result *result, Error *error) {
    /* A listing must not take the place of the last answer, which `narrow` and `report` read. */
    if (str_equal(result->command, "list"))
        return true;
    char *own = saved_path(state, result->command), *last = saved_path(state, NULL);
    char *text = result_json_text(result);
    bool saved = folder_make_for(own, error) && file_replace(own, text, strlen(text), error) &&
                 file_replace(last, text, strlen(text), error) && file_make_private(own, error) &&
                 file_make_private(last, error);
    free(text);
    free(own);
    free(last);
    return saved;
}

int64_t result_time(const char *state, const char *command) {
    char *path = saved_path(state, command);
    int64_t time = file_time(path);
    free(path);
    return time;
}
