/* Writes a result into the exclude files and the expectations. */
#pragma once

#include "bisect/exclude/files.h"

/* Makes the files' next versions from a conclusive result, and describes them in its `files`.
 * Unless the files are read-only, those versions then lie ready on disk. No file changes yet. */
bool files_prepare(ExcludeFiles *files, Result *result, Error *error);
/* Puts those versions in the files' places. */
bool files_commit(ExcludeFiles *files, Error *error);
