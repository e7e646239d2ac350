/* Questions about a result that several rooms ask. The lists and maps that these functions return
 * point into the result, and own nothing but their own storage. */
#pragma once

#include "base/map.h"
#include "bisect/result/result.h"

/* Lists that borrow their elements. Release them with vec_free. */
typedef VEC(const Finding *) FindingRefs;
typedef VEC(const Result *) ResultRefs;

/* The findings that share a class, a signature and a culprit, in the order of the result. */
typedef struct {
    size_t number; /* from 1 */
    FindingRefs findings;
} Cause;

typedef struct {
    VEC(Cause *) all;
    Map by_key;
} Causes;

Causes causes_of(const Result *result);
/* The cause that a finding like this one belongs to, or NULL. */
const Cause *causes_find(const Causes *causes, const Finding *finding);
void causes_free(Causes *causes);

/* From each category's name to the FindingRefs of the findings that name it. */
Map findings_by_category(const Result *result);
void findings_by_category_free(Map *findings);
/* From each category's name to its Category. */
Map categories_by_name(const Result *result);
/* The status of a category in such a map; CATEGORY_UNSTATED if it is not there. */
CategoryStatus category_status(const Map *categories, const char *name);

/* Each configuration of a matrix, or else the result itself. */
ResultRefs configurations_of(const Result *result);
bool command_is(const Result *result, const char *command);
/* The result was made by `commits` or `toolchains`. */
bool searches_history(const Result *result);
/* The result's findings are only those that the lists do not know. */
bool is_gate(const Result *result);
/* The result's answer is an exclude list. */
bool isolates_categories(const Result *result);
bool suite_kind_is(const Result *result, const char *kind);
/* "category", "test" or "unit", by the kind of suite. */
const char *unit_noun(const Result *result);

/* Its signature, or its message where a result that was edited by hand gives none. */
const char *finding_identity(const Finding *finding) NEVER_NULL;
/* The commit or toolchain that brought the failure, or NULL. */
const char *finding_culprit(const Finding *finding);
/* Its categories as "a + b" for a failing set, or as "a, b" where each shows the failure alone. */
char *finding_categories(const Finding *finding, const Result *result) NEVER_NULL;
/* How many bytes are worth showing: the start of a commit's id, or the whole of anything else. */
int short_id_length(const char *id);
