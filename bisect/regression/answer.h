/* From the search's answers to the findings of the result. */
#pragma once

#include "bisect/regression/hunt.h"

/* One finding for each signature, and the status. Runs the checks of a settled answer, unless the
 * run is halted. */
void answer_findings(Task *task, Hunt *hunt);
/* Adds the failure's finding to the result, with all categories that show its signature. */
Finding *answer_add_finding(Hunt *hunt, const TrackedFailure *tracked) NEVER_NULL;
/* Adds sentences on what was seen on either side of a culprit. */
void answer_evidence(const Hunt *hunt, const TrackedFailure *tracked, size_t culprit,
                     Finding *finding);
/* Adds the sentence unless the list has it already. Frees `sentence`. */
void answer_say(StrList *sentences, char *sentence);
