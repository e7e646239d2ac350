/* The one loop behind every search: while a slot is free, take a proposal, look in the journal,
 * else probe it and record it; hand the verdict back; cancel what is no longer wanted. */
#pragma once

#include "bisect/engine/run.h"
#include "bisect/engine/verdict.h"

typedef struct {
    char *name;           /* says what is probed, in the journal; the controller frees it */
    const void *proposal; /* the search's own */
    size_t slot;          /* set by the controller; no two probes in flight share one */
    bool reused;          /* its verdict came from the journal */
} Question;

typedef struct {
    void *self;
    const char *key; /* in the journal */
    bool lasting;    /* its verdicts hold for as long as the key does, not just for a resume */
    size_t slots;
    const StructType *details_type; /* of its verdicts' details, or NULL if they have none */
    bool (*propose)(void *self, Question *question);
    bool (*wanted)(void *self, const Question *question);
    Verdict (*probe)(Task *task, void *self, const Question *question);
    /* Once for each proposal. One that ended without a verdict comes back BROKEN or CANCELLED. */
    void (*observe)(void *self, const Question *question, const Verdict *verdict);
    /* If set, it gets all the journal's verdicts before the first proposal. Otherwise they answer
     * proposals of the same name, in their first order, which suits a deterministic strategy. */
    void (*recall)(void *self, const char *name, const Verdict *verdict);
} Search;

/* True if the search ran to its end; false if it was halted, or a probe was BROKEN. */
bool controller_run(Task *task, Run *run, const Search *search);
