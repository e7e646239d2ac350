#include "bisect/result/result.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "base/version.h"

enum { LARGEST_RESULT_MB = 256, LONGEST_SENTENCE = 4096 };

cJSON *result_new(const char *command) {
    cJSON *result = json_object();
    json_set_number(result, "format", RESULT_FORMAT);
    json_set_text(result, "version", CTSBISECT_VERSION);
    json_set_text(result, "command", command);
    json_set_text(result, "status", "clean");
    json_array_at(result, "exclude");
    json_set_flag(result, "verified", false);
    json_array_at(result, "findings");
    return result;
}

void result_set_inconclusive(cJSON *result, const char *format, ...) {
    char reason[LONGEST_SENTENCE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    json_set_text(result, "status", "inconclusive");
    if (!json_text(result, "reason"))
        json_set_text(result, "reason", reason);
}

bool result_is_inconclusive(const cJSON *result) {
    return str_equal(json_text(result, "status"), "inconclusive");
}

void result_add_note(cJSON *result, const char *format, ...) {
    char note[LONGEST_SENTENCE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    json_push_text(json_array_at(result, "notes"), note);
}

void result_add_next(cJSON *result, const char *why, const char *command) {
    cJSON *next = json_push(json_array_at(result, "next"), json_object());
    json_set_text(next, "why", why);
    json_set_text(next, "command", command);
}

int result_exit_status(const cJSON *result) {
    if (result_is_inconclusive(result))
        return EXIT_INCONCLUSIVE;
    return str_equal(json_text(result, "status"), "clean") ? EXIT_CLEAN : EXIT_FOUND;
}

static bool check_result(const cJSON *result, const char *path, Error *error) {
    double format = json_number(result, "format", 0);
    if (format > RESULT_FORMAT)
        return fail_input(error, "%s has format %g, and this ctsbisect reads up to %d; upgrade it",
                          path, format, RESULT_FORMAT);
    if (format < 1 || !json_text(result, "status") || !cJSON_IsArray(json_get(result, "findings")))
        return fail_input(error, "%s is not a result of ctsbisect; --json FILE writes one", path);
    return true;
}

cJSON *result_read(const char *path, Error *error) {
    cJSON *result = json_read(path, MEGABYTES(LARGEST_RESULT_MB), error);
    if (result && check_result(result, path, error))
        return result;
    cJSON_Delete(result);
    return NULL;
}

static char *saved_path(const char *state, const char *command) {
    return str_format("%s/results/%s.json", state, command ? command : "last");
}

cJSON *result_read_last(const char *state, const char *command, Error *error) {
    char *path = saved_path(state, command);
    cJSON *result = path_exists(path) ? result_read(path, error) : NULL;
    if (!result)
        error_set(EXIT_BAD_INPUT, error,
                  "there is no result in %s yet; run `ctsbisect %s` first, or give --state", state,
                  command ? command : "categories");
    free(path);
    return result;
}

bool result_save(const char *state, const cJSON *result, Error *error) {
    if (str_equal(json_text(result, "command"), "list")) /* it must not displace an answer */
        return true;
    char *own = saved_path(state, json_text(result, "command")), *last = saved_path(state, NULL);
    bool saved = folder_make_for(own, error) && json_write(own, result, error) &&
                 json_write(last, result, error);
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
