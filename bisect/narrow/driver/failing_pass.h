/* LLVM names the pass that it was running only in the stack dump of some crashes. */
#pragma once

#include "bisect/narrow/driver/tool_call.h"

/* Gives the finding the pass and the function that it lacks, by running the call with LLVM's trace
 * of its passes. */
void failing_pass_name(Task *task, const Narrowing *narrowing, const ToolCall *call);
