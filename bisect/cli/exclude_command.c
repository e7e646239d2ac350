/* `ctsbisect exclude`: brings exclude files up to date from a run or from results, or lints them.
 */
#include "base/str.h"
#include "bisect/cli/commands.h"
#include "bisect/cli/invocation.h"
#include "bisect/exclude/inspect.h"
#include "bisect/exclude/retry.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

static int lint(const Options *options, const ExcludeFiles *files, Error *error) {
    cJSON *result = inspect_files(options, files, error);
    int status = result ? result_exit_status(result) : EXIT_BAD_INPUT;
    if (result)
        report_deliver(result, options, error);
    cJSON_Delete(result);
    return status;
}

/* What an earlier `exclude` did to its files says nothing about ours. */
static cJSON *take_results(const StrList *paths, Error *error) {
    cJSON *result = report_merge_files(paths, error);
    if (!result)
        return NULL;
    const char *command = json_text_or(result, "command", "");
    if (json_flag(result, "lint") ||
        !(str_equal(command, "categories") || str_equal(command, "exclude"))) {
        error_set(EXIT_BAD_INPUT, error,
                  "%s does not say which categories pass; --from takes what `ctsbisect categories "
                  "--json FILE` writes",
                  paths->items[0]);
        cJSON_Delete(result);
        return NULL;
    }
    json_set_text(result, "command", "exclude");
    cJSON_DeleteItemFromObjectCaseSensitive(result, "files");
    cJSON_DeleteItemFromObjectCaseSensitive(result, "next");
    return result;
}

static bool any_file(const cJSON *result, const char *flag) {
    json_each (file, json_get(result, "files"))
        if (json_flag(file, flag))
            return true;
    return false;
}

/* The hours of a run need not be spent again to write its answer. */
static void suggest_writing(const Options *options, cJSON *result) {
    char *saved = str_format("%s/results/exclude.json", options->state);
    const char *operand = options->operands.count ? options->operands.items[0] : NULL;
    char *command = options_command_line(options, "exclude", "--from", saved, operand, NULL);
    result_add_next(result, "Write this result to the file, with no second run", command);
    free(command);
    free(saved);
}

static int apply(const Options *options, ExcludeFiles *files, cJSON *result, Error *error) {
    if (result_is_inconclusive(result)) {
        result_add_note(result, "No exclude file was changed.");
        return EXIT_INCONCLUSIVE;
    }
    bool updated = files_update(options, files, result, error);
    bool pending = !updated || (options->check && any_file(result, "changed"));
    if (!options->from.count) {
        if (pending)
            suggest_writing(options, result);
        result_save(options->state, result, error);
    }
    return pending ? EXIT_FOUND : EXIT_CLEAN;
}

static int update(const Options *options, ExcludeFiles *files, Error *error) {
    cJSON *result = options->from.count ? take_results(&options->from, error)
                                        : run_inquiry(options, retry_entries, files, error);
    if (!result)
        return error->status;
    int status = apply(options, files, result, error);
    report_deliver(result, options, error);
    cJSON_Delete(result);
    return status;
}

int exclude_command(const Options *options, Error *error) {
    ExcludeFiles files = {0};
    int status = EXIT_BAD_INPUT;
    if (report_check_options(options, error) && files_read(options, &files, error))
        status = options->lint ? lint(options, &files, error) : update(options, &files, error);
    files_free(&files);
    return status;
}
