/* Writes a result into the exclude files. */
#pragma once

#include "bisect/exclude/files.h"

/* Brings the files in line with a conclusive result, or only compares if they are read-only, and
 * describes that in the result's `files`. Nothing is written unless every file could be edited. */
bool files_update(ExcludeFiles *files, Result *result, Error *error);
