/* Reports, all drawn from the JSON result alone. */
#pragma once

#include "base/json.h"
#include "bisect/cli/options.h"

/* Compares with --baseline, writes each report that the options ask for, and prints the text unless
 * one of them took standard output. */
bool report_deliver(cJSON *result, const Options *options, Error *error);
/* Refuses, before hours are spent, a report that could not be written or a baseline that cannot be
 * read. */
bool report_check_options(const Options *options, Error *error);

/* One result from several: shards of one run, or configurations of a matrix. Refuses a missing or
 * repeated shard, and shards of different inputs. */
cJSON *report_merge_files(const StrList *paths, Error *error);
/* Takes over an array of results, each with its "configuration", and sums them up. */
cJSON *report_merge_configurations(cJSON *results) NEVER_NULL;
