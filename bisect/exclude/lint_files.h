/* `exclude --lint`: the files against the suite's names, with nothing configured or built. */
#pragma once

#include "bisect/exclude/files.h"

/* A result whose `files` have their `problems`. NULL for bad input. */
Result *lint_files(const ExcludeFiles *files, Error *error);
