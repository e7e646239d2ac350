/* Probes reuse workspaces and journal entries, and so may see what a clean checkout would not. The
 * verdicts that an answer rests on are therefore repeated in a clean workspace before it is given.
 */
#pragma once

#include "bisect/regression/hunt.h"

/* Makes the probes that the answers so far still lack, and returns whether there were any. If one
 * contradicts an earlier probe, it asks for a restart of the search. */
bool confirm_answers(Task *task, Hunt *hunt);
bool answer_is_confirmed(const Hunt *hunt, const TrackedFailure *tracked,
                         const HistoryAnswer *answer);
/* Whether a probe of the search should be clean from the start, because it would probably have to
 * be repeated otherwise. */
bool confirm_in_advance(const Hunt *hunt, const HistoryProbe *probe);
