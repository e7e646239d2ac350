/* Applies the set search to the parts of one failure, in all slots. */
#pragma once

#include "base/bitset.h"
#include "bisect/engine/run.h"
#include "bisect/engine/verdict.h"

typedef struct {
    Digest key; /* in the journal; it covers the parts and the failure */
    size_t count;
    const Bitset *hint; /* tried first; may be NULL */
    bool may_be_empty;
    bool all_show;    /* all parts together were just seen to fail */
    unsigned repeats; /* how often a set must pass; 0 means 1 */
    /* FAIL only for the failure that is sought. A PASS has findings if another failure hid it. */
    Verdict (*probe)(Task *task, void *self, const Bitset *parts);
    /* Hears the verdict on each failing set that is smaller than all before it. May be NULL. */
    void (*improved)(void *self, const Verdict *verdict);
    void *self;
} SubsetProblem;

/* Parts that show the failure, while they do not without any one of them. If the run was halted,
 * the fewest so far. NULL if no set was seen to fail. */
Bitset *subset_search(Task *task, Run *run, const SubsetProblem *problem);
