/* Finds the first of LLVM's passes after which a test fails, with -opt-bisect-limit. */
#pragma once

#include "bisect/narrow/build_steps.h"

/* With `files` as in rebuild_probe the test fails, and `line` compiles the one at `place` among
 * them. Sets the finding's `pass` and `function`, or gives it a note that says why not. */
void pass_limit_search(Task *task, Narrowing *narrowing, const CompileLine *line,
                       const BuildSteps *steps, const StrList *files, size_t place);
