/* The search for each tracked failure's culprit, from the failing end's verdict on. */
#pragma once

#include "bisect/regression/hunt.h"

/* Makes hunt->search, so that there is an answer even if this returns false for a halted run. */
bool search_all(Task *task, Hunt *hunt);
