/* Ranks commits by the clues that they share with a failure. */
#pragma once

#include "bisect/regression/candidates.h"
#include "bisect/result/query.h"

typedef struct {
    size_t candidate;
    double weight;   /* against 1 for a commit with no clue */
    StrList reasons; /* sentences; only the likeliest commits have them */
} Suspicion;

/* The commits that have a clue, the likeliest first. */
typedef VEC(Suspicion) Ranking;

/* Returns a ranking of `commits` for each finding. They are read once for all findings. */
Ranking *suspects_rank(const Candidates *candidates, const Bitset *commits,
                       const FindingRefs *findings) NEVER_NULL;
void ranking_free(Ranking *ranking);
