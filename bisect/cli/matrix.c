/* The configurations of a matrix share one session: its state folder, journal and budget. */
#include "bisect/cli/matrix.h"

#include "base/quantity.h"
#include "base/str.h"

size_t configuration_count(const Options *options) {
    return options->matrix ? options->configurations.count : 1;
}

const Options *configuration_at(const Options *options, size_t index) {
    return options->matrix ? &options->configurations.items[index] : options;
}

static Result *run_one(Task *task, Run run, const Matrix *matrix, const Results *earlier) {
    RunHistory *history = &matrix->histories->items[earlier->count];
    run.costs = &history->costs;
    double began = clock_now();
    Result *result = matrix->body(task, &run, configuration_at(matrix->options, earlier->count),
                                  earlier, matrix->context);
    if (!result || !history->store || run.error->status == EXIT_BAD_INPUT ||
        str_equal(run.settings->command, "list"))
        return result;
    result->seconds = clock_now() - began;
    run_history_record(history, result);
    return result;
}

static void run_all(Task *task, Run *run, const Matrix *matrix, Results *results) {
    vec_each (options, &matrix->options->configurations) {
        /* Each has its own error, since one's missing device says nothing of the others. */
        Error error = {0};
        Run own = *run;
        own.settings = &options->run;
        own.probe = &options->probe;
        own.error = &error;
        progress_note(run->progress, "configuration %s", options->run.configuration);
        Result *result = run_one(task, own, matrix, results);
        if (result)
            vec_push(results, result);
        if (!result || error.status == EXIT_BAD_INPUT) {
            error_set(error.status, run->error, "configuration %s: %s", options->run.configuration,
                      error.message);
            break;
        }
    }
}

static Result *run_each(Task *task, Run *run, void *context) {
    const Matrix *matrix = context;
    Results results = {0};
    Result *only = matrix->options->matrix ? NULL : run_one(task, *run, matrix, &results);
    if (only)
        vec_push(&results, only);
    else if (matrix->options->matrix)
        run_all(task, run, matrix, &results);
    if (matrix->sequel && results.count && !run_halted(task, run))
        matrix->sequel(task, run, &results, matrix->context);
    if (matrix->options->matrix)
        return result_merge_configurations(&results);
    vec_free(&results);
    return only;
}

Result *run_matrix(const Matrix *matrix, Error *error) {
    Matrix copy = *matrix;
    return run_session(&matrix->options->run, &matrix->options->probe, run_each, &copy, error);
}

Result *run_configurations(const Options *options, ConfigurationBody *body, void *context,
                           Error *error) {
    Histories histories;
    Result *result =
        histories_open(&histories, options, error)
            ? run_matrix(&(Matrix){options, &histories, body, .context = context}, error)
            : NULL;
    histories_close(&histories);
    return result;
}
