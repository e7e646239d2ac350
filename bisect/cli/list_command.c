/* ctsbisect list: which categories are there, with their programs, sources and last known cost? */
#include "bisect/categories/isolate.h"
#include "bisect/cli/commands.h"
#include "bisect/probe/describe.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

static cJSON *list_suite(Run *run, const Suite *suite) {
    Bitset *selected = isolate_check_suite(run, suite) ? isolate_selection(run, suite) : NULL;
    if (!selected)
        return NULL;
    cJSON *result = result_new("list");
    describe_suite(result, run, suite);
    if (run->options->only.count || run->options->shard_count)
        describe_only(result, selected);
    free(selected);
    return result;
}

static cJSON *inquire(Task *task, Run *run, void *unused) {
    (void)unused;
    SuiteSpec spec;
    if (!probe_spec(run, &spec))
        return NULL;
    Verdict verdict;
    Suite *suite = probe_open(task, run, &spec, &verdict);
    cJSON *result = suite ? list_suite(run, suite) : isolate_unopened(run, &verdict);
    verdict_free(&verdict);
    suite_free(suite);
    suite_spec_free(&spec);
    return result;
}

int list_command(const Options *options, Error *error) {
    cJSON *result = run_inquiry(options, inquire, NULL, error);
    if (!result)
        return error->status;
    report_deliver(result, options, error);
    int status = result_exit_status(result);
    cJSON_Delete(result);
    return status;
}
