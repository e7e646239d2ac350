/* Builds a finding from a log's evidence. */
#pragma once

#include "classify/evidence.h"
#include "classify/finding.h"

/* Where a failure happened, as far as the log shows. The strings may be NULL. */
typedef struct {
    const char *target, *tool;
    const char *test;      /* of ctest or lit */
    const char *test_case; /* within the test or program, or else the test itself */
    bool building;         /* a process that dies here is a tool, not a test */
    bool plain_project;    /* as in LogContext */
    bool guess_category;   /* the caller does not know the category, so read it from the names */
} FailureSite;

bool target_is_object(const char *target);
/* The category that the name of a ctest or lit test suggests, or NULL. */
char *test_category(const char *test, bool plain_project, Matcher *matcher);
/* If the evidence is a symptom with no message of its own, `likeliest` may supply the key line. */
Finding *finding_from_evidence(Evidence *evidence, Evidence *likeliest, const FailureSite *site,
                               Matcher *matcher) NEVER_NULL;
