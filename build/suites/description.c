#include "build/suites/description.h"

#include "base/str.h"

static bool is_lit(const void *description) {
    return str_equal(((const SuiteDescription *)description)->kind, "lit");
}

static bool takes_arguments(const void *description) {
    return is_lit(description) || str_equal(((const SuiteDescription *)description)->kind, "cmake");
}

static const Field FIELDS[] = {
    {FIELD(SuiteDescription, kind, TEXT)},
    {FIELD(SuiteDescription, source, TEXT)},
    {FIELD(SuiteDescription, build, TEXT)},
    {FIELD(SuiteDescription, command, TEXT)},
    {FIELD(SuiteDescription, arguments, TEXTS), .when = takes_arguments},
    {FIELD(SuiteDescription, combined, TEXT)},
    {FIELD(SuiteDescription, indivisible, TEXT)},
    {FIELD(SuiteDescription, exclude_variable, TEXT)},
    {FIELD(SuiteDescription, filter, TEXT)},
    {FIELD(SuiteDescription, features, TEXTS), .when = is_lit},
    {FIELD(SuiteDescription, reused_steps, COUNT)},
    {FIELD(SuiteDescription, unread, UNREAD)},
};
const StructType SUITE_DESCRIPTION_TYPE = STRUCT_TYPE(SuiteDescription, FIELDS);
