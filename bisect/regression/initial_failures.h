/* The first step of a hunt: what fails at the failing end? */
#pragma once

#include "bisect/regression/hunt.h"

/* Sets the trace's key, slots and leads. False, with the result inconclusive or the run halted,
 * when there is nothing to trace. */
bool learn_failures(Task *task, Trace *trace);
/* The findings of the last `categories` result, if that was about this very suite; else NULL. */
cJSON *learn_from_last_result(const Trace *trace, const Setup *setup);
