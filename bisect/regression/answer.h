/* From the search's answers to the findings of the result. */
#pragma once

#include "bisect/regression/hunt.h"

/* One finding for each signature, and the status. Runs the checks of a settled answer, unless the
 * run is halted. */
void answer_findings(Task *task, Trace *trace);
/* Adds the lead's finding to the result, with all categories that show its signature. */
cJSON *answer_add_finding(Trace *trace, const Lead *lead) NEVER_NULL;
/* Sentences on what was seen either side of a culprit. */
void answer_evidence(const Trace *trace, const Lead *lead, size_t culprit, cJSON *finding);
/* Takes `sentence` over, and adds it to the object's array of that name. */
void answer_say(cJSON *object, const char *member, char *sentence);
