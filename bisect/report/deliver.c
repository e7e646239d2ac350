/* Sends each report where the options say. One that cannot be written does not stop the others. */

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/report/baseline.h"
#include "bisect/report/escape.h"
#include "bisect/report/formats.h"
#include "bisect/report/lit.h"
#include "bisect/report/paths.h"
#include "bisect/report/report.h"

struct ReportFormat {
    char *(*write)(const Result *result);
    Syntax syntax;
};

ReportRequests report_requests(const ReportSettings *settings) {
    ReportRequests requests = {0};
#define ADD_REQUEST(name, option, shown, syntax, help)                                             \
    static const ReportFormat name##_format = {format_##name, syntax};                             \
    if (settings->name)                                                                            \
        vec_push(&requests, (ReportRequest){"--" option, settings->name, &name##_format});
    REPORT_FORMATS(ADD_REQUEST)
#undef ADD_REQUEST
    return requests;
}

bool report_is_standard_output(const char *path) {
    return str_equal(path, "-") || str_equal(path, "/dev/stdout");
}

bool report_same_file(const char *left, const char *right) {
    if (!left || !right || report_is_standard_output(left) || report_is_standard_output(right))
        return false;
    char *one = path_absolute(left), *other = path_absolute(right);
    bool same = str_equal(one, other) && !str_equal(one, "/dev/null");
    free(one);
    free(other);
    return same;
}

static bool print(const char *report, Error *error) {
    return (fflush(stdout) == 0 && file_write_all(STDOUT_FILENO, report, strlen(report))) ||
           fail_errno(error, "write to", "standard output");
}

static bool write_file(const char *path, const char *report, Error *error) {
    Text whole = {0};
    /* Other commands of the same step add to its summary too. */
    bool shared = report_same_file(path, getenv("GITHUB_STEP_SUMMARY")) && path_exists(path);
    bool written = !shared || file_read(path, MEGABYTES(1), &whole, error);
    text_printf(&whole, "%s%s", whole.length ? "\n" : "", report);
    written = written && folder_make_for(path, error) &&
              file_replace(path, whole.bytes, whole.length, error);
    text_free(&whole);
    return written;
}

bool report_send(const char *path, char *report, Syntax syntax, Error *error) {
    str_set(&report, escape_runner_commands(report, syntax));
    bool sent =
        report_is_standard_output(path) ? print(report, error) : write_file(path, report, error);
    free(report);
    return sent;
}

/* JSON is for programs, so its paths stay as they are. */
static bool send_request(const ReportRequest *request, const Result *result, Error *error) {
    Result *readable = request->format->syntax == SYNTAX_JSON ? NULL : result_copy(result);
    if (readable)
        paths_shorten(readable, report_is_standard_output(request->path) ? NULL : request->path);
    char *report = request->format->write(readable ? readable : result);
    result_free(readable);
    return report_send(request->path, report, request->format->syntax, error);
}

static bool wants_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !str_equal(getenv("TERM"), "dumb");
}

static char *format_terminal(const Result *result) {
    return format_plain(result, wants_colour());
}

static bool copy_logs(Result *shown, const Result *result, const char *folder, Error *error) {
    Secrets secrets = result_secrets(result);
    bool copied = paths_copy_logs(shown, &secrets, folder, error);
    secrets_free(&secrets);
    return copied;
}

static bool compare_with(Result *result, const char *path, Error *error) {
    Result *earlier = result_read(path, error);
    if (!earlier)
        return false;
    baseline_compare(result, earlier);
    result_free(earlier);
    return true;
}

/* Standard output and a step's summary are added to, so they get only the final report. */
static bool deliver(const Result *result, const ReportSettings *settings, bool final,
                    Error *error) {
    Result *shown = result_shareable_copy(result);
    lit_add_values(shown);
    lit_add_marks(shown);
    bool delivered = !settings->baseline || compare_with(shown, settings->baseline, error);
    delivered &= !settings->logs || copy_logs(shown, result, settings->logs, error);
    ReportRequests requests = report_requests(settings);
    /* Files come first, because standard output may block for ever, or be a closed pipe. */
    const ReportRequest *printed =
        &(ReportRequest){.path = "-", .format = &(ReportFormat){format_terminal, SYNTAX_TEXT}};
    vec_each (request, &requests) {
        if (report_is_standard_output(request->path))
            printed = request;
        else if (final || !report_same_file(request->path, getenv("GITHUB_STEP_SUMMARY")))
            delivered &= send_request(request, shown, error);
    }
    if (final)
        delivered &= send_request(printed, shown, error);
    vec_free(&requests);
    result_free(shown);
    return delivered;
}

bool report_deliver(const Result *result, const ReportSettings *settings, Error *error) {
    return deliver(result, settings, true, error);
}

bool report_deliver_early(const Result *result, const ReportSettings *settings, Error *error) {
    return deliver(result, settings, false, error);
}
