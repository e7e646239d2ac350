/* One probe of a point, through the Suite interface alone. Verdicts have the details of a Record.
 */
#pragma once

#include "bisect/regression/hunt.h"

/* Builds only what the `sought` findings need. With `sought` NULL, finds out all that fails. */
Verdict look_at(Task *task, Trace *trace, const Setup *setup, const cJSON *sought);
/* Whether the suite is one command, which has no smaller part to try. */
bool look_is_whole(const SuiteSpec *spec);
/* The findings of a `categories` result that can be traced, each marked "together" if it takes
 * probe_together to see it. */
cJSON *look_findings_of(const cJSON *result, const Suite *suite) NEVER_NULL;
