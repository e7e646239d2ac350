/* cJSON with exact keys, valid UTF-8 and absent members read as empty. Getters accept NULL. */
#pragma once

#include <cJSON.h>

#include "base/error.h"
#include "base/strlist.h"

#define json_each(item, array)                                                                     \
    for (cJSON * (item) = json_first(array); (item); (item) = (item)->next)

static inline cJSON *json_first(const cJSON *array) {
    return array ? array->child : NULL;
}

cJSON *json_object(void) NEVER_NULL;
cJSON *json_array(void) NEVER_NULL;
/* NULL stays NULL. */
cJSON *json_copy(const cJSON *value);

cJSON *json_get(const cJSON *object, const char *key);
/* NULL unless it is a string. */
const char *json_text(const cJSON *object, const char *key);
const char *json_text_or(const cJSON *object, const char *key, const char *fallback) NEVER_NULL;
double json_number(const cJSON *object, const char *key, double fallback);
bool json_flag(const cJSON *object, const char *key);
size_t json_count(const cJSON *array);
/* Copies the array's strings. */
StrList json_strings(const cJSON *array);
bool json_has_string(const cJSON *array, const char *text);

/* The setters replace what was there. This one takes `value` over, and returns it. */
cJSON *json_set(cJSON *object, const char *key, cJSON *value);
/* Bytes that JSON cannot hold are replaced. NULL sets nothing. */
void json_set_text(cJSON *object, const char *key, const char *text);
void json_set_number(cJSON *object, const char *key, double number);
void json_set_flag(cJSON *object, const char *key, bool flag);
void json_set_strings(cJSON *object, const char *key, const StrList *strings);
/* The member, made empty first if it is absent. */
cJSON *json_array_at(cJSON *object, const char *key);
cJSON *json_object_at(cJSON *object, const char *key);
/* Takes `value` over, and returns it. */
cJSON *json_push(cJSON *array, cJSON *value);
void json_push_text(cJSON *array, const char *text);

/* `name` and the line go into the message of a syntax error. */
cJSON *json_parse(const char *text, const char *name, Error *error);
cJSON *json_read(const char *path, size_t limit, Error *error);
/* Indented, with a final newline. */
char *json_pretty(const cJSON *value) NEVER_NULL;
/* On one line, with a final newline. */
char *json_line(const cJSON *value) NEVER_NULL;
/* Uses file_replace, so a crash leaves the file whole. */
bool json_write(const char *path, const cJSON *value, Error *error);
