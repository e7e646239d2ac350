/* What a result says of one test case that did not pass. docs/result.md explains the members. */
#pragma once

#include "base/struct_type.h"
#include "build/frameworks/case_status.h"

typedef struct {
    char *category, *name;
    CaseStatus status;
    bool expected;     /* the expectations list it, with this status or a worse one */
    CaseStatus listed; /* the status that they give it, or CASE_NOT_RUN */
    /* It failed only beside other programs, and never alone, so it is no finding. */
    bool only_beside_others;
    bool skipped_before; /* the run before this one saw it skipped too */
    bool whole_unit;     /* its category is this one case, as a lit test is */
    bool whole_program;  /* it stands for a program or a ctest test that was skipped */
    char *class, *message;
    StrList victims; /* the cases that fail only when they run after this one */
    char *program;
    char *configuration; /* under --matrix */
    char *unread;
} CaseResult;

/* Owns its elements. */
typedef VEC(CaseResult *) CaseResults;

extern const StructType CASE_RESULT_TYPE;
/* As JSON spells them. CASE_NOT_RUN has no name. */
extern const char *const CASE_STATUS_NAMES[CASE_STATUS_COUNT];

/* Whether it stands for a failure, unlike a skip or a disturbance by another program. */
bool case_result_failed(const CaseResult *result);
/* CATEGORY/NAME, or one of them alone if the other is NULL. */
char *case_path(const char *category, const char *name) NEVER_NULL;
/* The name by which the expectations know it. */
char *case_result_path(const CaseResult *result) NEVER_NULL;
void case_results_add_copies(CaseResults *results, const CaseResults *more);
void case_results_free(CaseResults *results);
