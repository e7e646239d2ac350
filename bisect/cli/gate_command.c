/* ctsbisect gate: does anything fail that the exclude file and the expectations do not list? */
#include "bisect/cli/commands.h"
#include "bisect/cli/gating.h"
#include "bisect/cli/invocation.h"
#include "bisect/cli/report_paths.h"
#include "bisect/nightly/gate.h"
#include "bisect/report/report.h"

static void suggest_next(Result *result, const Options *options) {
    if (result->status == RESULT_INCONCLUSIVE ||
        (!result->findings.count && !result->passing_again.count))
        return;
    char *command = options_command_line(options, "exclude", options->exclude.file,
                                         options->probe.run ? "--run" : NULL, NULL);
    result_add_next(result, "Bring the lists up to date", command);
    free(command);
}

Result *gate_configuration(Task *task, Run *run, const Options *options, const Results *earlier,
                           void *context) {
    const ExcludeFiles *files = context;
    Result *result = gate(task, run, &files->configurations.items[earlier->count]);
    if (result)
        suggest_next(result, options);
    return result;
}

bool gate_read_all_files(const Options *options, ExcludeFiles *files, Error *error) {
    for (size_t i = 0; i < configuration_count(options); i++) {
        const Options *own = configuration_at(options, i);
        if (!gate_read_files(files, own->run.configuration, &own->suite, &own->exclude, error))
            return false;
    }
    return true;
}

int gate_command(const Options *options, Error *error) {
    ExcludeFiles files = {0};
    Result *result =
        options_check_reports(options, error) && gate_read_all_files(options, &files, error)
            ? run_configurations(options, gate_configuration, &files, error)
            : NULL;
    files_free(&files);
    if (!result)
        return error->status;
    report_deliver(result, &options->report, error);
    int status = result_exit_status(result);
    result_free(result);
    return status;
}
