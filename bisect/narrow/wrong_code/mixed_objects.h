/* For a test that passes at -O0: which source has to be optimised for it to fail, and by which
 * pass? */
#pragma once

#include "bisect/narrow/narrowing.h"

/* Sets the finding's `optimised_source`, `pass` and `function`, as far as they can be found. The
 * objects at -O0 stay in `twin_folder`, where they serve other findings of the same build. */
void wrong_code_isolate(Task *task, Narrowing *narrowing, const char *twin_folder);
