/* What `gate` and `triage` share. */
#pragma once

#include "bisect/cli/matrix.h"
#include "bisect/exclude/files.h"

/* Reads the files of every configuration. The caller frees `files` either way. */
bool gate_read_all_files(const Options *options, ExcludeFiles *files, Error *error);
/* Its context is those files. */
ConfigurationBody gate_configuration;
