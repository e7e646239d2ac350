/* The gate asks whether anything fails that the exclude file and the expectations do not list. */
#pragma once

#include "bisect/exclude/files.h"
#include "bisect/probe/known_cases.h"
#include "bisect/probe/probe.h"

/* Reads the files of one more configuration, and refuses one that is missing. They are never
 * written. `files` starts zeroed, and the caller frees it with files_free either way. */
bool gate_read_files(ExcludeFiles *files, const char *configuration, const SuiteSettings *suite,
                     const ExcludeSettings *settings, Error *error);

/* The expectations as a gate applies them to a suite of so many units. The caller frees them. */
KnownCases gate_known_cases(const ExcludeConfiguration *files, size_t units);

/* Builds and runs all that the configuration's files do not exclude. The result's findings are the
 * news alone: a known failure is only in its `cases`. NULL for bad input. */
Result *gate(Task *task, Run *run, const ExcludeConfiguration *files);
