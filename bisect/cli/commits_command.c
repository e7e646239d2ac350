/* ctsbisect commits GOOD..BAD and ctsbisect toolchains PREFIX...: which commit or toolchain brought
 * each failure? */
#include "base/str.h"
#include "bisect/cli/commands.h"
#include "bisect/cli/from_option.h"
#include "bisect/cli/invocation.h"
#include "bisect/cli/report_paths.h"
#include "bisect/git/repo.h"
#include "bisect/regression/request.h"
#include "bisect/regression/suspects_only.h"
#include "bisect/report/report.h"

static char *write_command(const void *options, const char *command, const StrList *words) {
    return options_command_with(options, command, words);
}

/* --suspects has no probe to learn of the failures from, so it falls back on the last result. */
static Result *read_failures(const Options *options, Error *error) {
    const StrList *paths = &options->exclude.from;
    Result *given = paths->count ? from_option_read(options, error)
                                 : result_read_last(options->run.state, NULL, &(Error){0});
    if (given && given->findings.count)
        return given;
    if (!paths->count)
        error_set(EXIT_BAD_INPUT, error,
                  "--suspects needs a failure to go by; name a log or a result with --from");
    else if (given)
        error_set(EXIT_BAD_INPUT, error, "%s shows no failure, so there is nothing to trace",
                  paths->items[0]);
    result_free(given);
    return NULL;
}

static const char *folder_of_suite(const Options *options, const Result *given) {
    const char *earlier =
        given->suite && !options->exclude.from.count ? given->suite->source : NULL;
    return str_or(options->suite.source, str_or(earlier, "."));
}

static Result *answer(const Options *options, Searched searched, Error *error) {
    HuntRequest request = {searched,           &options->regression, &options->suite,
                           &options->operands, write_command,        .context = options};
    if (!options->exclude.from.count && !options->regression.suspects)
        return run_session(&options->run, &options->probe, hunt_regressions, &request, error);
    Result *given = read_failures(options, error);
    if (!given)
        return NULL;
    request.findings = &given->findings;
    Result *result =
        options->regression.suspects
            ? list_suspects(&request, folder_of_suite(options, given), error)
            : run_session(&options->run, &options->probe, hunt_regressions, &request, error);
    result_free(given);
    return result;
}

static int run_hunt(const Options *options, Searched searched, Error *error) {
    repo_library_start();
    Result *result =
        options_check_reports(options, error) ? answer(options, searched, error) : NULL;
    repo_library_stop();
    if (!result)
        return error->status;
    report_deliver(result, &options->report, error);
    int status = result->status == RESULT_INCONCLUSIVE ? EXIT_INCONCLUSIVE : EXIT_CLEAN;
    result_free(result);
    return status;
}

int commits_command(const Options *options, Error *error) {
    return run_hunt(options, SEARCHED_COMMITS, error);
}

int toolchains_command(const Options *options, Error *error) {
    return run_hunt(options, SEARCHED_TOOLCHAINS, error);
}
