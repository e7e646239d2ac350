#include "bisect/result/case_result.h"

#include "base/str.h"

const char *const CASE_STATUS_NAMES[] = {NULL, "skip", "pass", "flake", "fail", "crash", "timeout"};

static const Field FIELDS[] = {
    {FIELD(CaseResult, category, TEXT)},
    {FIELD(CaseResult, name, TEXT)},
    {FIELD(CaseResult, status, ENUM), FIELD_NAMES(CASE_STATUS_NAMES)},
    {FIELD(CaseResult, expected, FLAG), .always = true},
    {FIELD(CaseResult, listed, ENUM), FIELD_NAMES(CASE_STATUS_NAMES)},
    {FIELD(CaseResult, only_beside_others, FLAG)},
    {FIELD(CaseResult, skipped_before, FLAG)},
    {FIELD(CaseResult, whole_unit, FLAG)},
    {FIELD(CaseResult, whole_program, FLAG)},
    {FIELD(CaseResult, class, TEXT)},
    {FIELD(CaseResult, message, TEXT)},
    {FIELD(CaseResult, victims, TEXTS)},
    {FIELD(CaseResult, program, TEXT)},
    {FIELD(CaseResult, configuration, TEXT)},
    {FIELD(CaseResult, unread, UNREAD)},
};
const StructType CASE_RESULT_TYPE = STRUCT_TYPE(CaseResult, FIELDS);

bool case_result_failed(const CaseResult *result) {
    return result->status >= CASE_FLAKE && !result->only_beside_others;
}

char *case_path(const char *category, const char *name) {
    if (!category || !name)
        return str_format("%s", str_or(name, str_or(category, "")));
    return str_format("%s/%s", category, name);
}

char *case_result_path(const CaseResult *result) {
    return case_path(result->whole_unit ? NULL : result->category, result->name);
}

void case_results_add_copies(CaseResults *results, const CaseResults *more) {
    vec_each_pointer (result, more)
        vec_push(results, struct_copy(&CASE_RESULT_TYPE, result));
}

void case_results_free(CaseResults *results) {
    vec_each_pointer (result, results)
        struct_free(&CASE_RESULT_TYPE, result);
    vec_free(results);
}
