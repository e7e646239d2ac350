/* What a probe showed. */
#pragma once

#include "base/outcome.h"
#include "classify/finding.h"

typedef struct {
    Outcome outcome;
    Findings findings; /* the root cause first */
    double seconds;
    /* Whatever else the search wants to find again in the journal, or NULL. The verdict owns it,
     * and `details_type` says how it is stored and freed. */
    void *details;
    const StructType *details_type;
} Verdict;

/* Whether it says anything about the suite, and so may be remembered. */
static inline bool verdict_counts(const Verdict *verdict) {
    return verdict->outcome != OUTCOME_BROKEN && verdict->outcome != OUTCOME_CANCELLED;
}

Verdict verdict_copy(const Verdict *verdict);
void verdict_free(Verdict *verdict);
