/* Builds a finding from a log's evidence, and merges findings that have one signature. */
#pragma once

#include "classify/evidence.h"
#include "classify/finding.h"

enum { MOST_FINDINGS = 100 };

/* Where a failure happened, as far as the log shows. The strings may be NULL. */
typedef struct {
    const char *target, *test_case, *tool;
    bool building;       /* a process that dies here is a tool, not a test */
    bool guess_category; /* the caller does not know the category, so read it from the target */
} FailureSite;

/* If the evidence is a symptom with no message of its own, `likeliest` may supply the key line. */
Finding *finding_from_evidence(Evidence *evidence, Evidence *likeliest, const FailureSite *site,
                               Matcher *matcher) NEVER_NULL;
/* Takes ownership of `finding`. False if one had to be dropped to keep within MOST_FINDINGS. */
bool findings_merge(Findings *findings, Finding *finding);
