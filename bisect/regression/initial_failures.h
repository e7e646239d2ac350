/* The first step of a hunt: what fails at the failing end? */
#pragma once

#include "bisect/regression/hunt.h"

/* Sets the hunt's key, slots and failures. Returns false when there is nothing to trace. Then the
 * result is inconclusive, the run is halted, or a restart is asked for. */
bool find_initial_failures(Task *task, Hunt *hunt);
/* The findings of the last `categories` result, if that was about this very suite. Otherwise the
 * list is empty. */
Findings last_result_findings(const Hunt *hunt, const Setup *setup);
