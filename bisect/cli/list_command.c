/* ctsbisect list: which categories are there, with their programs, sources and last known cost? */
#include "bisect/cli/commands.h"
#include "bisect/cli/matrix.h"
#include "bisect/cli/report_paths.h"
#include "bisect/probe/describe.h"
#include "bisect/probe/selection.h"
#include "bisect/report/report.h"

static Result *list_suite(Run *run, const SuiteSettings *settings, const Suite *suite) {
    Bitset *selected =
        selection_check_suite(suite, run->error) ? selection_of(suite, settings, run->error) : NULL;
    if (!selected)
        return NULL;
    Result *result = result_new("list");
    describe_suite(result, run, settings, suite);
    if (settings->only.count || settings->shard_count)
        describe_only(result, selected);
    free(selected);
    return result;
}

static Result *list_configuration(Task *task, Run *run, const Options *options,
                                  const Results *earlier, void *context) {
    (void)earlier, (void)context;
    SuiteSpec spec;
    if (!probe_spec(run, &options->suite, &spec))
        return NULL;
    Verdict verdict;
    Suite *suite = probe_open(task, run, &spec, &verdict);
    Result *result =
        suite ? list_suite(run, &options->suite, suite) : describe_unopened(run, &verdict);
    verdict_free(&verdict);
    suite_free(suite);
    suite_spec_free(&spec);
    return result;
}

int list_command(const Options *options, Error *error) {
    Result *result = options_check_reports(options, error)
                         ? run_configurations(options, list_configuration, NULL, error)
                         : NULL;
    if (!result)
        return error->status;
    report_deliver(result, &options->report, error);
    int status = result_exit_status(result);
    result_free(result);
    return status;
}
