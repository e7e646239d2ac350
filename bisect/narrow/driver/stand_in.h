/* Catches the failing tool under a script or a driver that lists no commands. */
#pragma once

#include "bisect/narrow/driver/listing.h"

/* Runs the command with a script on PATH in place of the tool that the finding names. The listing
 * holds the call of that tool that failed, if one did, with copies of its files in `folder`. */
Listing stand_in_catch(Task *task, const Narrowing *narrowing, const StrList *command,
                       const char *folder);
