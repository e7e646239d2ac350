/* How one test case ended. */
#pragma once

/* From CASE_FLAKE on, a later value is a worse end. */
typedef enum {
    CASE_NOT_RUN,
    CASE_SKIP,
    CASE_PASS,
    CASE_FLAKE,
    CASE_FAIL,
    CASE_CRASH,
    CASE_TIMEOUT,
    CASE_STATUS_COUNT,
} CaseStatus;
