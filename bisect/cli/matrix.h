/* Runs a command's work for one configuration, or under --matrix for each of them in turn. */
#pragma once

#include "bisect/cli/options.h"
#include "bisect/engine/run.h"

/* The options themselves, or under --matrix each configuration's. */
size_t configuration_count(const Options *options);
const Options *configuration_at(const Options *options, size_t index);

/* `earlier` holds the results of the configurations before this one, in their order. Returns NULL
 * only with run->error set. */
typedef Result *ConfigurationBody(Task *task, Run *run, const Options *options,
                                  const Results *earlier, void *context);

/* Opens a session, and calls `body` for each configuration. The results of a matrix are merged.
 * NULL on error. */
Result *run_configurations(const Options *options, ConfigurationBody *body, void *context,
                           Error *error);
