/* Links a finding's target from other objects, outside the build, and runs it if it is a test. */
#pragma once

#include "bisect/narrow/narrowing.h"

/* The script that links it into the scratch folder, from these of the categories' objects and all
 * shared ones. */
char *relink_script(const Narrowing *narrowing, const StrList *own, const Scratch *scratch,
                    char **program) NEVER_NULL;
/* `objects` are all that are linked. */
Verdict relink_probe(Task *task, Narrowing *narrowing, const StrList *objects);
/* The same for `commands` that start in the build folder, and make `program` in the scratch folder.
 */
Verdict relink_probe_script(Task *task, Narrowing *narrowing, const Scratch *scratch,
                            const char *commands, const char *program);
