/* Reads the results or logs that --from names. */
#pragma once

#include "bisect/cli/options.h"
#include "bisect/result/result.h"

/* As result_read_results_or_logs, with what the files of the named suite show. Nothing is run. */
Result *from_option_read(const Options *options, Error *error);
