/* A report must be writable, and must replace neither another report nor a file that the run uses.
 */
#include "bisect/cli/report_paths.h"

#include <errno.h>
#include <unistd.h>

#include "base/path.h"
#include "base/str.h"
#include "bisect/report/report.h"

static bool check_apart(const ReportRequest *one, const ReportRequest *other, Error *error) {
    if (report_is_standard_output(one->path) && report_is_standard_output(other->path))
        return fail_input(error, "%s and %s both ask for standard output; give one of them a file",
                          one->option, other->option);
    if (report_same_file(one->path, other->path))
        return fail_input(error, "%s and %s both name %s; give each a file of its own", one->option,
                          other->option, one->path);
    return true;
}

/* Missing folders are made when the report is written, so the nearest one that exists decides. */
static bool check_writable(const ReportRequest *output, Error *error) {
    if (report_is_standard_output(output->path))
        return true;
    if (!*output->path || path_is_folder(output->path) || str_ends(output->path, "/"))
        return fail_input(error, "%s needs the name of a file, and '%s' is none", output->option,
                          output->path);
    if (access(output->path, W_OK) == 0)
        return true;
    if (errno != ENOENT)
        return fail_errno(error, "write", output->path);
    char *folder = path_absolute(output->path);
    while (!path_exists(folder))
        str_set(&folder, path_folder(folder));
    bool writable = access(folder, W_OK | X_OK) == 0 || fail_errno(error, "write", output->path);
    free(folder);
    return writable;
}

static bool check_not_overwritten(const ReportRequest *output, const char *path, Error *error) {
    return !report_same_file(output->path, path) ||
           fail_input(error, "%s would overwrite %s, which this run also uses; name another file",
                      output->option, path);
}

/* Only a new JSON result may take the place of an old one. */
static bool check_inputs_survive(const ReportRequest *output, const Options *options,
                                 Error *error) {
    const char *const others[] = {options->output,
                                  options->exclude.file,
                                  options->exclude.compile_file,
                                  options->exclude.expectations,
                                  options->suite.test_list,
                                  options->suite.units,
                                  options->config,
                                  options->history};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        check_not_overwritten(output, others[i], error);
    bool json = str_equal(output->option, "--json");
    if (!json)
        check_not_overwritten(output, options->report.baseline, error);
    if (!json || !str_equal(options->run.command, "report"))
        vec_each (operand, &options->operands)
            if (path_exists(*operand))
                check_not_overwritten(output, *operand, error);
    return !error->status;
}

static bool check_reports(const Options *options, Error *error) {
    ReportRequests outputs = report_requests(&options->report);
    bool sound = true;
    vec_each (output, &outputs) {
        sound =
            sound && check_writable(output, error) && check_inputs_survive(output, options, error);
        for (const ReportRequest *earlier = outputs.items; sound && earlier < output; earlier++)
            sound = check_apart(earlier, output, error);
    }
    vec_free(&outputs);
    return sound;
}

static bool check_baseline(const char *path, Error *error) {
    Result *baseline = result_read(path, error);
    bool readable = baseline != NULL;
    result_free(baseline);
    return readable;
}

bool options_check_reports(const Options *options, Error *error) {
    const ReportRequest list = {.option = "-o", .path = options->output};
    const char *baseline = options->report.baseline;
    return check_not_overwritten(&list, options->suite.units, error) &&
           check_not_overwritten(&list, options->history, error) &&
           check_not_overwritten(&list, options->config, error) &&
           check_not_overwritten(&list, baseline, error) && check_reports(options, error) &&
           (!baseline || check_baseline(baseline, error));
}
