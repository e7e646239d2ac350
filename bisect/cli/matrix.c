/* The configurations of a matrix share one session: its state folder, journal and budget. */
#include "bisect/cli/matrix.h"

typedef struct {
    const Options *options;
    ConfigurationBody *body;
    void *context;
} Matrix;

size_t configuration_count(const Options *options) {
    return options->matrix ? options->configurations.count : 1;
}

const Options *configuration_at(const Options *options, size_t index) {
    return options->matrix ? &options->configurations.items[index] : options;
}

static Result *run_each(Task *task, Run *run, void *context) {
    const Matrix *matrix = context;
    Results results = {0};
    if (!matrix->options->matrix)
        return matrix->body(task, run, matrix->options, &results, matrix->context);
    vec_each (options, &matrix->options->configurations) {
        /* Each has its own error, since one's missing device says nothing of the others. */
        Error error = {0};
        Run own = *run;
        own.settings = &options->run;
        own.probe = &options->probe;
        own.error = &error;
        progress_note(run->progress, "configuration %s", options->run.configuration);
        Result *result = matrix->body(task, &own, options, &results, matrix->context);
        if (result)
            vec_push(&results, result);
        if (!result || error.status == EXIT_BAD_INPUT) {
            error_set(error.status, run->error, "configuration %s: %s", options->run.configuration,
                      error.message);
            break;
        }
    }
    return result_merge_configurations(&results);
}

Result *run_configurations(const Options *options, ConfigurationBody *body, void *context,
                           Error *error) {
    return run_session(&options->run, &options->probe, run_each, &(Matrix){options, body, context},
                       error);
}
