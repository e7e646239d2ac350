/* ctsbisect categories: what fails, why, and what is the least to exclude? */
#include "base/str.h"
#include "bisect/categories/isolate.h"
#include "bisect/cli/commands.h"
#include "bisect/cli/invocation.h"
#include "bisect/exclude/write.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

static void suggest(cJSON *result, const char *why, char *command) {
    result_add_next(result, why, command);
    free(command);
}

static void suggest_next(cJSON *result, const Options *options) {
    const cJSON *suite = json_get(result, "suite");
    const char *file = options->exclude_file ? options->exclude_file
                                             : json_text_or(suite, "filter", "exclude.txt");
    if (!str_equal(json_text(result, "status"), "isolated") || options->shard_count)
        return;
    if (!options->output)
        suggest(result, "Bring the exclude file up to date",
                options_command_line(options, "exclude", file, NULL));
    if (!options->probe_command && !options->lit)
        suggest(result, "Find the sources and test cases at fault",
                options_command_line(options, "narrow", NULL));
    if (str_equal(json_text(suite, "kind"), "cmake"))
        suggest(result, "Find the commit that did it",
                options_command_line(options, "commits", "GOOD..BAD", NULL));
}

static cJSON *isolate_one(Task *task, Run *run) {
    SuiteSpec spec;
    if (!probe_spec(run, &spec))
        return NULL;
    cJSON *result = isolate(task, run, &spec, NULL);
    suite_spec_free(&spec);
    if (result)
        suggest_next(result, run->options);
    return result;
}

static cJSON *inquire(Task *task, Run *run, void *unused) {
    (void)unused;
    if (!run->options->matrix)
        return isolate_one(task, run);
    cJSON *results = json_array();
    vec_each (configuration, &run->options->configurations) {
        /* One configuration's missing device says nothing of the others. */
        Error error = {0};
        Run own = *run;
        own.options = configuration;
        own.error = &error;
        progress_note(run->progress, "configuration %s", configuration->configuration);
        cJSON *result = isolate_one(task, &own);
        if (result)
            json_push(results, result);
        if (!result || error.status == EXIT_BAD_INPUT) {
            error_set(error.status, run->error, "configuration %s: %s",
                      configuration->configuration, error.message);
            break;
        }
    }
    return report_merge_configurations(results);
}

int categories_command(const Options *options, Error *error) {
    if (options->output && !exclude_check_new(options->output, error))
        return error->status;
    cJSON *result = run_inquiry(options, inquire, NULL, error);
    if (!result)
        return error->status;
    Error unwritten = {0};
    if (options->output)
        exclude_write_new(options->output, result, &unwritten);
    report_deliver(result, options, error);
    if (unwritten.status)
        *error = unwritten;
    int status = result_exit_status(result);
    cJSON_Delete(result);
    return status;
}
