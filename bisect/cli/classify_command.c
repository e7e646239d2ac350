/* `ctsbisect classify [LOG...]`: what went wrong in these logs, or in standard input? */
#include <unistd.h>

#include "base/str.h"
#include "bisect/cli/commands.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"
#include "classify/classify.h"

static bool add_log(cJSON *findings, Rules *rules, const char *path, bool explain, Error *error) {
    bool piped = str_equal(path, "-");
    cJSON *found =
        classify_log(rules, path, &(LogContext){.kind = LOG_PASTED, .explain = explain}, error);
    if (!found)
        return false;
    while (found->child) {
        cJSON *finding = json_push(findings, cJSON_DetachItemViaPointer(found, found->child));
        json_array_at(finding, "categories");
        json_set_text(finding, "log", piped ? "-" : path);
    }
    cJSON_Delete(found);
    return true;
}

static bool add_logs(cJSON *findings, Rules *rules, const Options *options, Error *error) {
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
    Rules *rules = report_check_options(options, error) ? rules_load(&options->rules, error) : NULL;
    if (!rules)
        return error->status;
    cJSON *result = result_new("classify"), *findings = json_array_at(result, "findings");
    bool read = add_logs(findings, rules, options, error), found = json_first(findings);
    if (found)
        json_set_text(result, "status", "isolated");
    bool delivered = read && report_deliver(result, options, error);
    cJSON_Delete(result);
    rules_free(rules);
    if (!delivered)
        return error->status;
    return found ? EXIT_FOUND : EXIT_CLEAN;
}
