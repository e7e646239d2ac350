/* LLVM's tools read only the IR of their own version, so they must match the compiler. */
#pragma once

#include "bisect/narrow/driver/tool_call.h"

/* The major version of the LLVM that the call's tool is built on, or 0. */
unsigned llvm_version_of(Task *task, const ToolCall *call);
/* The path of a program such as llvm-reduce, beside the call's tool or else on PATH. NULL if there
 * is none of that version. */
char *llvm_tool_find(Task *task, const Narrowing *narrowing, const ToolCall *call, const char *name,
                     unsigned version);
