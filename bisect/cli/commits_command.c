/* ctsbisect commits GOOD..BAD and ctsbisect toolchains PREFIX...: which commit or toolchain brought
 * each failure? */
#include "bisect/cli/commands.h"
#include "bisect/cli/invocation.h"
#include "bisect/cli/report_paths.h"
#include "bisect/git/repo.h"
#include "bisect/regression/request.h"
#include "bisect/report/report.h"

static char *write_command(const void *options, const char *command, const StrList *words) {
    return options_command_with(options, command, words);
}

static int run_hunt(const Options *options, Searched searched, Error *error) {
    HuntRequest request = {searched,           &options->regression, &options->suite,
                           &options->operands, write_command,        .context = options};
    repo_library_start();
    Result *result =
        options_check_reports(options, error)
            ? run_session(&options->run, &options->probe, hunt_regressions, &request, error)
            : NULL;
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
