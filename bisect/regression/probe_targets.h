/* One probe of a commit or toolchain, through the Suite interface alone. */
#pragma once

#include "bisect/regression/hunt.h"

/* Builds and runs only what the `sought` findings need. With `sought` NULL, finds all that fails.
 * The verdict's details are ProbeDetails. */
Verdict probe_targets(Task *task, Hunt *hunt, const Setup *setup, const FindingRefs *sought);
/* Whether the suite is one command, which has no smaller part to try. */
bool is_single_command(const SuiteSpec *spec);
/* Copies those findings of a `categories` run that can be traced. Each is marked `together` if it
 * takes probe_together to see it. */
Findings traceable_findings(const Findings *all, const Suite *suite);
