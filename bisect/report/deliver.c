/* Sends each report where the options say. One that cannot be written does not stop the others. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/report/baseline.h"
#include "bisect/report/escape.h"
#include "bisect/report/formats.h"
#include "bisect/report/lit.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

static const Spelling IN_TEXT = {"\\:", "\\["};
static const Spelling IN_JSON = {"\\u003a", "\\u005b"};
static const Spelling IN_MARKUP = {"&#58;", "&#91;"};

typedef struct {
    const char *option, *path;
    char *(*format)(const cJSON *result);
    const Spelling *spelling; /* NULL where commands to the runner are the point */
} Request;

typedef VEC(Request) Requests;

static Requests requests_of(const Options *options) {
    const Request all[] = {
        {"--json", options->json, json_pretty, &IN_JSON},
        {"--junit", options->junit, format_junit, &IN_MARKUP},
        {"--markdown", options->markdown, format_markdown, &IN_TEXT},
        {"--html", options->html, format_html, &IN_MARKUP},
        {"--github", options->github, format_annotations, NULL},
        {"--lit-env", options->lit_env, format_lit_env, NULL},
    };
    Requests requests = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].path)
            vec_push(&requests, all[i]);
    return requests;
}

static bool is_standard_output(const char *path) {
    return str_equal(path, "-") || str_equal(path, "/dev/stdout");
}

static bool same_file(const char *left, const char *right) {
    if (!left || !right || is_standard_output(left) || is_standard_output(right))
        return false;
    char *one = path_absolute(left), *other = path_absolute(right);
    bool same = str_equal(one, other) && !str_equal(one, "/dev/null");
    free(one);
    free(other);
    return same;
}

static bool check_apart(const Request *one, const Request *other, Error *error) {
    if (is_standard_output(one->path) && is_standard_output(other->path))
        return fail_input(error, "%s and %s both ask for standard output; give one of them a file",
                          one->option, other->option);
    if (same_file(one->path, other->path))
        return fail_input(error, "%s and %s both name %s; give each a file of its own", one->option,
                          other->option, one->path);
    return true;
}

/* Missing folders are made on delivery, so what counts is the nearest one that exists. */
static bool check_writable(const Request *request, Error *error) {
    if (is_standard_output(request->path))
        return true;
    if (!*request->path || path_is_folder(request->path) || str_ends(request->path, "/"))
        return fail_input(error, "%s needs the name of a file, and '%s' is none", request->option,
                          request->path);
    if (access(request->path, W_OK) == 0)
        return true;
    if (errno != ENOENT)
        return fail_errno(error, "write", request->path);
    char *folder = path_absolute(request->path);
    while (!path_exists(folder))
        str_set(&folder, path_folder(folder));
    bool writable = access(folder, W_OK | X_OK) == 0 || fail_errno(error, "write", request->path);
    free(folder);
    return writable;
}

static bool check_spares(const Request *request, const char *path, Error *error) {
    return !same_file(request->path, path) ||
           fail_input(error, "%s would overwrite %s, which this run also uses; name another file",
                      request->option, path);
}

/* Only a new JSON result may take the place of an old one. */
static bool check_spares_inputs(const Request *request, const Options *options, Error *error) {
    const char *const others[] = {options->output, options->exclude_file, options->compile_exclude,
                                  options->units, options->config};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        check_spares(request, others[i], error);
    bool json = request->format == json_pretty;
    if (!json)
        check_spares(request, options->baseline, error);
    if (!json || !str_equal(options->command, "report"))
        vec_each (operand, &options->operands)
            if (path_exists(*operand))
                check_spares(request, *operand, error);
    return !error->status;
}

bool report_check_options(const Options *options, Error *error) {
    Requests requests = requests_of(options);
    const Request list = {"-o", .path = options->output};
    bool sound = check_spares(&list, options->units, error) &&
                 check_spares(&list, options->config, error) &&
                 check_spares(&list, options->baseline, error);
    vec_each (request, &requests) {
        sound =
            sound && check_writable(request, error) && check_spares_inputs(request, options, error);
        for (const Request *earlier = requests.items; sound && earlier < request; earlier++)
            sound = check_apart(earlier, request, error);
    }
    vec_free(&requests);
    if (!sound || !options->baseline)
        return sound;
    cJSON *baseline = result_read(options->baseline, error);
    cJSON_Delete(baseline);
    return baseline != NULL;
}

static bool print(const char *report, Error *error) {
    return (fflush(stdout) == 0 && file_write_all(STDOUT_FILENO, report, strlen(report))) ||
           fail_errno(error, "write to", "standard output");
}

static bool write_file(const char *path, const char *report, Error *error) {
    Text whole = {0};
    /* Other commands of the same step add to its summary too. */
    bool shared = same_file(path, getenv("GITHUB_STEP_SUMMARY")) && path_exists(path);
    bool written = !shared || file_read(path, MEGABYTES(1), &whole, error);
    text_printf(&whole, "%s%s", whole.length ? "\n" : "", report);
    written = written && folder_make_for(path, error) &&
              file_replace(path, whole.bytes, whole.length, error);
    text_free(&whole);
    return written;
}

/* Takes `report` over. */
static bool send(const char *path, char *report, const Spelling *spelling, Error *error) {
    if (spelling)
        str_set(&report, escape_runner_commands(report, spelling));
    bool sent = is_standard_output(path) ? print(report, error) : write_file(path, report, error);
    free(report);
    return sent;
}

static bool wants_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !str_equal(getenv("TERM"), "dumb");
}

static bool compare_with(cJSON *result, const char *path, Error *error) {
    cJSON *earlier = result_read(path, error);
    if (!earlier)
        return false;
    escape_unprintable(earlier);
    baseline_compare(result, earlier);
    cJSON_Delete(earlier);
    return true;
}

bool report_deliver(cJSON *result, const Options *options, Error *error) {
    escape_unprintable(result);
    lit_add_values(result);
    lit_add_marks(result);
    bool delivered = !options->baseline || compare_with(result, options->baseline, error);
    Requests requests = requests_of(options);
    /* Files first: standard output may block for ever, or be a closed pipe. */
    const Request *printed = NULL;
    vec_each (request, &requests) {
        if (is_standard_output(request->path))
            printed = request;
        else
            delivered &= send(request->path, request->format(result), request->spelling, error);
    }
    if (printed)
        delivered &= send("-", printed->format(result), printed->spelling, error);
    else
        delivered &= send("-", format_plain(result, wants_colour()), &IN_TEXT, error);
    vec_free(&requests);
    return delivered;
}
