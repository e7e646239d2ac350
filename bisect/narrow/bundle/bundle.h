/* A folder for a bug report: what shows the failure, and the report's text. */
#pragma once

#include "bisect/narrow/bundle/contents.h"
#include "bisect/narrow/driver/tool_call.h"

/* Writes the scripts and their inputs, and proves them. `call` is the failing tool, or NULL. */
Bundle *bundle_write(Task *task, Narrowing *narrowing, const ToolCall *call,
                     const char *path) NEVER_NULL;
/* Adds the smallest input of the call that can be found, and reduced.sh. */
void bundle_reduce(Task *task, Bundle *bundle, ToolCall *call);
/* Tries from-source.sh with the last good toolchain, where that is known. */
void bundle_compare_with_good(Task *task, Bundle *bundle);
/* Writes the report and the finding as they stand now. */
void bundle_describe(Bundle *bundle);
void bundle_free(Bundle *bundle);
