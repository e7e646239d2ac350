/* After the gate: traces each failure to what brought it, and writes its bundle. */
#pragma once

#include "bisect/nightly/inquiry.h"

/* Each request is one configuration, whose gate has been recorded. The widest failures come first.
 * What is found goes into the history at once, and into the findings at the end. A hunt that cannot
 * be made costs only a note. */
void triage(Task *task, Run *run, const TriageRequest *requests, size_t count);
