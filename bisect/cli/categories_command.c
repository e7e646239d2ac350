/* ctsbisect categories: what fails, why, and what is the least to exclude? */
#include "base/str.h"
#include "bisect/categories/isolate.h"
#include "bisect/cli/commands.h"
#include "bisect/cli/invocation.h"
#include "bisect/cli/matrix.h"
#include "bisect/cli/report_paths.h"
#include "bisect/exclude/write.h"
#include "bisect/report/report.h"

/* Frees `command`. */
static void suggest(Result *result, const char *why, char *command) {
    result_add_next(result, why, command);
    free(command);
}

static void suggest_next(Result *result, const Options *options) {
    if (result->status != RESULT_ISOLATED || options->suite.shard_count)
        return;
    const char *file = options->exclude.file ? options->exclude.file : result->suite->filter;
    if (!options->output)
        suggest(result, "Bring the exclude file up to date",
                options_command_line(options, "exclude", file ? file : "exclude.txt", NULL));
    if (!options->suite.probe_command && !options->suite.lit)
        suggest(result, "Find the sources and test cases at fault",
                options_command_line(options, "narrow", NULL));
    if (str_equal(result->suite->kind, "cmake"))
        suggest(result, "Find the commit that did it",
                options_command_line(options, "commits", "GOOD..BAD", NULL));
}

static Result *isolate_configuration(Task *task, Run *run, const Options *options,
                                     const Results *earlier, void *context) {
    (void)earlier, (void)context;
    SuiteSpec spec;
    if (!probe_spec(run, &options->suite, &spec))
        return NULL;
    Result *result = isolate(task, run, &spec, &(IsolateRequest){.settings = &options->suite});
    suite_spec_free(&spec);
    if (result)
        suggest_next(result, options);
    return result;
}

int categories_command(const Options *options, Error *error) {
    if ((options->output && !exclude_check_new(options->output, error)) ||
        !options_check_reports(options, error))
        return error->status;
    Result *result = run_configurations(options, isolate_configuration, NULL, error);
    if (!result)
        return error->status;
    report_deliver(result, &options->report, error);
    /* The file changes last, because exit status 3 promises that it has not. */
    if (options->output && error->status != EXIT_INCONCLUSIVE)
        exclude_write_new(options->output, result, error);
    int status = result_exit_status(result);
    result_free(result);
    return status;
}
