/* Makes the input of a failing tool small, with the reducer that suits its kind. */
#pragma once

#include "bisect/narrow/driver/tool_call.h"

/* Returns the name of the file that it wrote in `folder`. If the run is halted, that is the
 * smallest so far. NULL if nothing came of it, and then the result says why. Bitcode is made text
 * first, which changes the call. */
char *reduce_input(Task *task, Narrowing *narrowing, ToolCall *call, const char *folder);
