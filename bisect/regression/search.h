/* The search for each lead's culprit, from the failing end's verdict on. */
#pragma once

#include "bisect/regression/hunt.h"

/* Makes trace->search, so that there is an answer even if this returns false for a halted run. */
bool search_all(Task *task, Trace *trace);
/* An array of the leads' findings, for look_at. */
cJSON *search_sought(Lead *const *leads, size_t count) NEVER_NULL;
