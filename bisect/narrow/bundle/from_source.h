/* The script that goes the whole way from the suite's own files to the failure. */
#pragma once

#include "bisect/narrow/bundle/folder.h"

/* Writes the script under this name, and the files that it needs. A test may read files that no
 * command names, so `with_data` adds those around its sources and in its working folder. For
 * prebuilt programs, the program stands in for the sources. */
bool from_source_write(Task *task, BundleFolder *folder, const char *name, bool with_data);

/* Reads the script's last line of output, after a test was run several times. */
bool from_source_rate(const char *log, FlakeRate *rate);
