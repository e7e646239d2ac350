/* Questions that several reports ask of a result. A result may have been edited by hand, so every
 * answer holds for any JSON. */
#pragma once

#include "base/json.h"
#include "base/map.h"

typedef VEC(const cJSON *) JsonList;

/* The findings that share a signature, in the order of the result. */
typedef struct {
    size_t number; /* from 1 */
    JsonList findings;
} Cause;

typedef struct {
    VEC(Cause *) all;
    Map by_key;
} Causes;

Causes causes_of(const cJSON *result);
/* The cause that a finding like this one belongs to, or NULL. */
const Cause *causes_find(const Causes *causes, const cJSON *finding);
void causes_free(Causes *causes);

/* From each category to the JsonList of the findings that name it. */
Map findings_by_category(const cJSON *result);
void findings_by_category_free(Map *findings);
/* From each name to its entry in `categories`. */
Map categories_by_name(const cJSON *result);

/* Each configuration of a matrix, or else the result itself. */
JsonList configurations_of(const cJSON *result);
bool command_is(const cJSON *result, const char *command);
/* Made by `commits` or `toolchains`. */
bool searches_history(const cJSON *result);
/* Its answer is an exclude list. */
bool isolates_categories(const cJSON *result);
/* "category", "test" or "unit", by the kind of suite. */
const char *unit_noun(const cJSON *result);

/* The guilty commit or toolchain, or NULL. */
const char *finding_culprit(const cJSON *finding);
/* Its categories as "a + b" for a failing set, or "a, b" where each shows it alone. */
char *finding_categories(const cJSON *finding, const cJSON *result) NEVER_NULL;
/* How many bytes of a commit's id are worth showing; all of anything else. */
int short_id_length(const char *id);

/* A member as a count: 0 if it is negative or no number, and never absurdly large. */
size_t count_at(const cJSON *object, const char *key);
/* A member as a time, with the same care. */
double seconds_at(const cJSON *object, const char *key);
