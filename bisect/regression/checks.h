/* Probes beside the range, which test what the search could only assume. */
#pragma once

#include "bisect/regression/hunt.h"

/* Probes the parents of the lead's culprit that lie before the old end. If one is no different from
 * the culprit, the branch only inherited that; then this marks the branch, and returns true. */
bool check_parents_outside(Task *task, Trace *trace, Lead *lead);
/* A branch often breaks something and mends it before it is merged. Probes the merge that brought
 * the lead's culprit in; true if that gave a new verdict. */
bool check_merge(Task *task, Trace *trace, Lead *lead);
/* Where the merge base fails and GOOD is another commit, probes GOOD. Returns what it showed, or
 * CANCELLED. */
Outcome check_good_itself(Task *task, Trace *trace, Lead *lead);
/* --verify-revert: adds to the lead's evidence, and returns the finding's "revert" or NULL. */
const char *check_revert(Task *task, Trace *trace, Lead *lead, const HistoryAnswer *answer);
