/* Runs a command's work for one configuration, or under --matrix for each of them in turn. */
#pragma once

#include "bisect/cli/histories.h"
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

/* For a command that needs the histories itself. */
typedef struct {
    const Options *options;
    Histories *histories; /* open; each result is recorded in its own */
    ConfigurationBody *body;
    /* Called within the session once every configuration has its result, unless it is NULL. */
    void (*sequel)(Task *task, Run *run, const Results *results, void *context);
    void *context;
} Matrix;

Result *run_matrix(const Matrix *matrix, Error *error);
