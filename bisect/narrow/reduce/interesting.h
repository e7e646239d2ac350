/* The test that tells a reducer whether a candidate still fails in the same way. */
#pragma once

#include "bisect/narrow/driver/tool_call.h"

/* Writes the script to `path`. It takes the candidate as its argument, or else under the input's
 * name in the working folder. Each smallest candidate so far is copied to `best`, which must exist,
 * so that a reducer can be stopped at any moment. */
bool interesting_write(Task *task, const Narrowing *narrowing, const ToolCall *call,
                       const char *path, const char *best);
