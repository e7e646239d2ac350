/* Probes beside the range, which test what the search could only assume. */
#pragma once

#include "bisect/regression/hunt.h"

/* Probes the culprit's parents that lie before the old end. If one has the same outcome as the
 * culprit, the branch only inherited the failure. Then this marks the branch, and returns true. */
bool check_parents_outside(Task *task, Hunt *hunt, TrackedFailure *tracked);
/* A branch often breaks something and mends it before it is merged. Probes the merge that brought
 * the culprit in, and returns true if that gave a new verdict. */
bool check_merge(Task *task, Hunt *hunt, TrackedFailure *tracked);
/* Where the merge base fails and GOOD is another commit, probes GOOD. Returns what it showed, or
 * CANCELLED. */
Outcome check_good_itself(Task *task, Hunt *hunt, TrackedFailure *tracked);
/* Probes the new end with the culprit reverted, and adds to the failure's evidence. */
RevertCheck check_revert(Task *task, Hunt *hunt, TrackedFailure *tracked,
                         const HistoryAnswer *answer);
