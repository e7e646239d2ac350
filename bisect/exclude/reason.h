/* The comment that says why an entry is there, and which a later run reads back:
 *   # ctsbisect: CLASS (STAGE[, DETAIL]...): MESSAGE
 * A detail is "flaky", "literal", "in PART", "case NAME", "with NAME + ..." or "on NAME + ...".
 */
#pragma once

#include "bisect/result/result.h"

/* Stands last among the partners when there were too many to name. */
#define MORE_PARTNERS "..."

/* Its text has been scrubbed, and so is safe in a comment. */
typedef struct {
    char *class_name, *message;
    Stage stage;
    char *configuration; /* NULL for a run that had no name */
    char *part;          /* the source or program, where its category has several; else NULL */
    char *test_case;     /* the case that failed, or NULL */
    StrList partners;    /* the rest of its failing set; of a case, those that it makes fail */
    bool flaky;
    bool literal; /* a star in the entry's name is no wildcard */
} Reason;

typedef VEC(Reason) Reasons;

/* `category` is the result's record of `name`. Either it or `finding` may be NULL. */
Reason reason_new(const Finding *finding, const char *name, const Category *category);
/* For an entry of the expectations. */
Reason reason_of_case(const CaseResult *test);
Reason reason_copy(const Reason *reason);
void reason_free(Reason *reason);
bool reason_is_run_time(const Reason *reason);
bool reason_same_cause(const Reason *left, const Reason *right);

bool reason_is_one(const char *comment);
/* Adds a reason for each configuration that the comment names. */
void reasons_add_parsed(Reasons *reasons, const char *comment);
/* One comment for each cause, sorted. */
StrList reasons_comments(const Reasons *reasons);
void reasons_free(Reasons *reasons);
