/* Opens up the driver of a failed compile or link, to find the one tool that fails. */
#pragma once

#include "bisect/narrow/driver/tool_call.h"

/* The call whose input is as near to the failure as could be reached: PTX or LLVM IR in place of a
 * source, for example. NULL if no tool shows the failure alone. */
ToolCall *failing_tool_find(Task *task, const Narrowing *narrowing);
