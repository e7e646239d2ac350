/* Applies the set search to the parts of one failure: its objects, its test cases or its flags.
 * Only that failure's signature counts as failing. */
#pragma once
#include "bisect/narrow/narrowing.h"

typedef struct {
    const char *noun;
    const StrList *parts;
    const Bitset *hint; /* tried first; may be NULL */
    bool may_be_empty;
    bool all_show; /* all parts together were just seen to fail */
    Verdict (*probe)(Task *task, void *self, const Bitset *parts);
    void *self;
} ShrinkProblem;

/* Parts that show the failure, while they do not without any one of them; the finding then has
 * their log and reproducer, and is marked as narrowed. NULL if the run was halted, or if the
 * failure does not show any more, which the finding then says. */
Bitset *shrink(Task *task, Narrowing *narrowing, const ShrinkProblem *problem);
/* The same search for a question on the side, which leaves the finding as it is. */
Bitset *shrink_aside(Task *task, Narrowing *narrowing, const ShrinkProblem *problem);

StrList shrink_pick(const StrList *parts, const Bitset *chosen);
