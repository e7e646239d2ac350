/* What the tests of one unit showed, beside its findings. */
#pragma once

#include "bisect/result/case_result.h"

typedef struct {
    CaseResults cases; /* those that did not pass */
    StrList passed_cases, not_started;
    StrList runs; /* as in a Category */
    char *framework, *device;
    bool any_judged;  /* a test passed or failed */
    bool any_skipped; /* a whole program was skipped, or ran no case */
    bool unconfined;  /* it has a failure that leaving out some cases would not avoid */
} UnitTests;

static inline bool unit_tests_skipped(const UnitTests *tests) {
    return tests->any_skipped && !tests->any_judged;
}

extern const StructType UNIT_TESTS_TYPE;
