/* Makes findings of evidence, and folds repeats. docs/result.md lists a finding's members. */
#pragma once

#include "classify/evidence.h"

enum { MOST_FINDINGS = 100 };

/* Where a failure happened, as far as the log shows. The strings may be NULL. */
typedef struct {
    const char *target, *test_case, *tool;
    bool building;       /* what dies here is a tool, not a test */
    bool guess_category; /* nobody else knows it */
} Setting;

/* `likeliest`, unless it is NULL, speaks for a symptom that says nothing itself. */
cJSON *finding_new(Evidence *evidence, Evidence *likeliest, const Setting *setting,
                   Matcher *matcher) NEVER_NULL;
bool finding_is(const cJSON *finding, const char *class);
/* Takes `finding` over. False if a finding had to be dropped to keep within MOST_FINDINGS. */
bool findings_add(cJSON *findings, cJSON *finding);
