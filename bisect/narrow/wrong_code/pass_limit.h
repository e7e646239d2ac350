/* Finds the first of LLVM's passes after which a test fails, with -opt-bisect-limit. */
#pragma once

#include "bisect/narrow/narrowing.h"

/* `objects` link to a program that fails, and `line` compiles the one at `place` among them. Sets
 * the finding's `pass` and `function`, or gives it a note that says why not. */
void pass_limit_search(Task *task, Narrowing *narrowing, const CompileLine *line,
                       const StrList *objects, size_t place);
