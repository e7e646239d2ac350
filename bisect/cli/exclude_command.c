/* ctsbisect exclude: brings exclude files up to date from a run or from results, or lints them. */
#include "base/str.h"
#include "bisect/cli/commands.h"
#include "bisect/cli/from_option.h"
#include "bisect/cli/invocation.h"
#include "bisect/cli/matrix.h"
#include "bisect/cli/report_paths.h"
#include "bisect/exclude/lint_files.h"
#include "bisect/exclude/retry.h"
#include "bisect/exclude/update.h"
#include "bisect/report/report.h"

static int lint(const Options *options, const ExcludeFiles *files, Error *error) {
    Result *result = lint_files(files, error);
    int status = result ? result_exit_status(result) : EXIT_BAD_INPUT;
    if (result)
        report_deliver(result, &options->report, error);
    result_free(result);
    return status;
}

static Result *read_results(const Options *options, Error *error) {
    const StrList *paths = &options->exclude.from;
    Result *result = from_option_read(options, error);
    if (!result)
        return NULL;
    if (result->lint ||
        !(str_equal(result->command, "classify") || str_equal(result->command, "categories") ||
          str_equal(result->command, "exclude"))) {
        error_set(EXIT_BAD_INPUT, error,
                  "%s does not say which categories pass; --from takes what `ctsbisect categories "
                  "--json FILE` writes, or a CI job's log",
                  paths->items[0]);
        result_free(result);
        return NULL;
    }
    str_set(&result->command, str_dup("exclude"));
    /* What an earlier `exclude` did to its files says nothing about ours. */
    vec_each_pointer (file, &result->files)
        struct_free(&FILE_UPDATE_TYPE, file);
    vec_free(&result->files);
    result_clear_next(result);
    return result;
}

static bool any_file_changed(const Result *result) {
    vec_each_pointer (file, &result->files)
        if (file->changed == FLAG_TRUE)
            return true;
    return false;
}

/* The hours of a run need not be spent again to write its answer. */
static void suggest_writing(const Options *options, Result *result) {
    char *saved = str_format("%s/results/exclude.json", options->run.state);
    const char *operand = options->operands.count ? options->operands.items[0] : NULL;
    char *command = options_command_line(options, "exclude", "--from", saved, operand, NULL);
    result_add_next(result, "Write this result to the file, with no second run", command);
    free(command);
    free(saved);
}

static int apply(const Options *options, ExcludeFiles *files, Result *result, Error *error) {
    if (result->status == RESULT_INCONCLUSIVE) {
        result_add_note(result, "No exclude file was changed.");
        return EXIT_INCONCLUSIVE;
    }
    bool updated = files_prepare(files, result, error);
    bool pending = !updated || (options->exclude.check && any_file_changed(result));
    if (!options->exclude.from.count) {
        if (pending)
            suggest_writing(options, result);
        result_save(options->run.state, result, error);
    }
    return pending ? EXIT_FOUND : EXIT_CLEAN;
}

/* A report that says otherwise may have been written already. */
static void say_unchanged(Error *error) {
    Error cause = *error;
    *error = (Error){0};
    error_set(cause.status, error, "%.1900s; so no exclude file was changed", cause.message);
}

static Result *retry_configuration(Task *task, Run *run, const Options *options,
                                   const Results *earlier, void *files) {
    (void)options;
    return retry_entries(task, run, files, earlier);
}

static int update(const Options *options, ExcludeFiles *files, Error *error) {
    Histories histories;
    Matrix matrix = {options, &histories, retry_configuration, .context = files};
    Result *result = !histories_open(&histories, options, error) ? NULL
                     : options->exclude.from.count               ? read_results(options, error)
                                                                 : run_matrix(&matrix, error);
    files->flakes = histories_of_flakes(&histories);
    int status = result ? apply(options, files, result, error) : (int)error->status;
    if (result)
        report_deliver(result, &options->report, error);
    /* The files change last, because exit status 3 promises that they have not. */
    if (error->status != EXIT_INCONCLUSIVE)
        files_commit(files, error);
    else if (result && result->files.count)
        say_unchanged(error);
    result_free(result);
    histories_close(&histories);
    return status;
}

static bool read_files(const Options *options, ExcludeFiles *files, Error *error) {
    *files = (ExcludeFiles){.read_only = options->exclude.check || options->exclude.lint,
                            .lint = options->exclude.lint,
                            .no_run = options->probe.no_run,
                            .all_errors = options->probe.all_errors,
                            .whole_matrix = options->matrix};
    for (size_t i = 0; i < configuration_count(options); i++) {
        const Options *own = configuration_at(options, i);
        if (!files_add_configuration(files, own->run.configuration, &own->suite, &own->exclude,
                                     error))
            return false;
    }
    return true;
}

int exclude_command(const Options *options, Error *error) {
    ExcludeFiles files = {0};
    int status = EXIT_BAD_INPUT;
    if (options_check_reports(options, error) && read_files(options, &files, error))
        status =
            options->exclude.lint ? lint(options, &files, error) : update(options, &files, error);
    files_free(&files);
    return status;
}
