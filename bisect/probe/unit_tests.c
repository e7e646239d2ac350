#include "bisect/probe/unit_tests.h"

static const Field FIELDS[] = {
    {FIELD(UnitTests, cases, LIST), .type = &CASE_RESULT_TYPE},
    {FIELD(UnitTests, passed_cases, TEXTS)},
    {FIELD(UnitTests, not_started, TEXTS)},
    {FIELD(UnitTests, runs, TEXTS)},
    {FIELD(UnitTests, framework, TEXT)},
    {FIELD(UnitTests, device, TEXT)},
    {FIELD(UnitTests, any_judged, FLAG)},
    {FIELD(UnitTests, any_skipped, FLAG)},
    {FIELD(UnitTests, unconfined, FLAG)},
};
const StructType UNIT_TESTS_TYPE = STRUCT_TYPE(UnitTests, FIELDS);
