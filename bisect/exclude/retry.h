/* The run behind `exclude`, which tries every category but the entries that have to stay. */
#pragma once

#include "bisect/engine/run.h"
#include "bisect/exclude/files.h"

/* Runs the next configuration of `files`; `earlier` holds the results of those before it. NULL for
 * bad input. */
Result *retry_entries(Task *task, Run *run, const ExcludeFiles *files, const Results *earlier);
