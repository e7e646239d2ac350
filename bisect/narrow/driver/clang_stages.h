/* One job of clang (-cc1) holds a front end, an optimiser and a back end. This tells them apart. */
#pragma once

#include "bisect/narrow/driver/tool_call.h"

/* The last stage that fails with this signature on what the stages before it made, or NULL. The
 * job must be one of a listing, and `folder` the place of that listing's files. */
ToolCall *clang_failing_stage(Task *task, const Narrowing *narrowing, const StrList *job,
                              const char *signature, const char *folder);
