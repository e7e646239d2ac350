/* Makes a finding's program again from some other objects, outside the build, and runs its test. */
#pragma once

#include "bisect/narrow/build_steps.h"

/* `files` has one entry for each step: its own output, or the file that is to take its place. Every
 * library and device link that reads such a file is made again, and then the program. */
Verdict rebuild_probe(Task *task, Narrowing *narrowing, const BuildSteps *steps,
                      const StrList *files);
/* FAIL if the finding's own failure shows, and UNKNOWN if another does. */
Outcome rebuild_outcome(Task *task, Narrowing *narrowing, const BuildSteps *steps,
                        const StrList *files);
