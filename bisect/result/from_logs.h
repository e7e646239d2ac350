/* Reads what --from names, which may be JSON results or the logs of CI jobs. */
#pragma once

#include "bisect/result/result.h"
#include "classify/classify.h"

/* Merges JSON results as result_merge_files does, or classifies logs with the built-in rules and
 * those of `rule_files`. The contents tell which they are, and a mixture is refused.
 *
 * The result of logs has the command "classify", and lists the categories that failed, which are
 * also its `exclude`. It says of no category that it passed. It is inconclusive where a run would
 * be: when the machine is at fault, when no category is to blame, or when all fail alike.
 * `given` is what is known of the logs. */
Result *result_read_results_or_logs(const StrList *paths, const StrList *rule_files,
                                    const LogContext *given, Error *error);
