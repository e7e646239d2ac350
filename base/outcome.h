/* What one probe showed. */
#pragma once

typedef enum {
    OUTCOME_PASS,
    OUTCOME_FAIL,
    OUTCOME_UNKNOWN, /* cannot tell */
    /* The rest are no verdicts: they are never remembered, and no strategy sees them. */
    OUTCOME_BROKEN, /* the machine's fault */
    OUTCOME_CANCELLED,
} Outcome;

/* By value: pass, fail, unknown, broken and cancelled. */
extern const char *const OUTCOME_NAMES[OUTCOME_CANCELLED + 1];
