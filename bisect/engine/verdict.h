/* What a probe showed. */
#pragma once

#include "base/json.h"
#include "base/outcome.h"

typedef struct {
    Outcome outcome;
    cJSON *findings; /* an array, the root cause first; NULL for none */
    double seconds;
    cJSON *details; /* whatever else the prober wants to find again in the journal; may be NULL */
} Verdict;

static inline bool verdict_counts(const Verdict *verdict) {
    return verdict->outcome != OUTCOME_BROKEN && verdict->outcome != OUTCOME_CANCELLED;
}

/* pass, fail, unknown, broken or cancelled. */
const char *outcome_name(Outcome outcome);
cJSON *verdict_to_json(const Verdict *verdict) NEVER_NULL;
Verdict verdict_from_json(const cJSON *json);
void verdict_free(Verdict *verdict);
