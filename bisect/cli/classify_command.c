/* ctsbisect classify: what went wrong in these logs, or in standard input? */
#include <unistd.h>

#include "base/str.h"
#include "bisect/cli/commands.h"
#include "bisect/cli/report_paths.h"
#include "bisect/report/report.h"
#include "classify/classify.h"

static bool add_log(Findings *findings, Rules *rules, const char *path, bool explain,
                    Error *error) {
    Findings found = {0};
    Secrets secrets = secrets_of_environment();
    LogContext context = {.kind = LOG_PASTED, .secrets = &secrets, .explain = explain};
    bool read = classify_log(rules, path, &context, &found, error);
    secrets_free(&secrets);
    vec_each_pointer (finding, &found)
        str_set(&finding->log, str_dup(path));
    findings_move(findings, &found);
    return read;
}

static bool add_logs(Findings *findings, Rules *rules, const Options *options, Error *error) {
    if (!options->operands.count && isatty(STDIN_FILENO))
        return fail_input(error, "name a log or pipe one in; `classify -` reads the terminal");
    if (!options->operands.count)
        return add_log(findings, rules, "-", options->explain, error);
    vec_each (path, &options->operands)
        if (!add_log(findings, rules, *path, options->explain, error))
            return false;
    return true;
}

int classify_command(const Options *options, Error *error) {
    Rules *rules =
        options_check_reports(options, error) ? rules_load(&options->run.rules, error) : NULL;
    if (!rules)
        return error->status;
    Result *result = result_new("classify");
    if (add_logs(&result->findings, rules, options, error)) {
        result->status = result->findings.count ? RESULT_ISOLATED : RESULT_CLEAN;
        report_deliver(result, &options->report, error);
    }
    int status = result_exit_status(result);
    result_free(result);
    rules_free(rules);
    return status;
}
