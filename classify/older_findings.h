/* Stored findings that other built-in rules made. Their signatures cannot be compared with today's,
 * so they are read again from their logs, or else compared by what they quote of them. */
#pragma once

#include "classify/classify.h"

/* Whether the two were signed by different rules, so that unequal signatures prove nothing. */
bool findings_differ_in_rules(const Finding *left, const Finding *right);

/* What today's rules find in the stored finding's log. Empty if the log is gone or was replaced. */
Findings finding_read_again(Rules *rules, const Finding *stored);
/* Whether today's rules would give the stored finding the signature that it has. */
bool finding_still_holds(Rules *rules, const Finding *stored);

typedef enum {
    LIKENESS_NONE,
    LIKENESS_SAME_LOG,  /* today's log has the stored key line too, though far from its own */
    LIKENESS_SAME_LINE, /* both quote the same failure */
} Likeness;

Likeness finding_likeness(Rules *rules, const Finding *stored, const Finding *current);
