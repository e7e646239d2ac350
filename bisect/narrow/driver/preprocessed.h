/* A failed compile as the driver's call on one file, with all its headers inside. */
#pragma once

#include "bisect/narrow/driver/tool_call.h"

/* NULL if the finding is no compile's, or if no such file shows the failure. */
ToolCall *preprocessed_call(Task *task, const Narrowing *narrowing);
