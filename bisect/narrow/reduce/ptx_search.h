/* The set search over the PTX that ptxas rejects. */
#pragma once

#include "bisect/narrow/driver/tool_call.h"

/* Gives the finding its kernels, and its call chain if the message names a symbol. */
void ptx_name_kernels(Task *task, Narrowing *narrowing, const ToolCall *call);
/* Writes the smallest failing module that was found to `path`. False if there is none. */
bool ptx_reduce(Task *task, Narrowing *narrowing, const ToolCall *call, const char *path);
