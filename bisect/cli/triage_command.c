/* ctsbisect triage: the gate, and then for each failure since when, which commit, and a bundle. */
#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"
#include "bisect/cli/commands.h"
#include "bisect/cli/gating.h"
#include "bisect/cli/invocation.h"
#include "bisect/cli/report_paths.h"
#include "bisect/nightly/triage.h"
#include "bisect/report/report.h"

typedef struct {
    const Options *options;
    ExcludeFiles files;
    Histories histories;
    Result *gate; /* as it was before the hunts; NULL if the gate did not get to its end */
} Night;

static Result *run_gate(Task *task, Run *run, const Options *options, const Results *earlier,
                        void *context) {
    return gate_configuration(task, run, options, earlier, &((Night *)context)->files);
}

static Result *whole_of(const Options *options, const Results *results) {
    if (!options->matrix)
        return result_copy(results->items[0]);
    Results copies = {0};
    vec_each_pointer (result, results)
        vec_push(&copies, result_copy(result));
    return result_merge_configurations(&copies);
}

/* A job that is killed during a hunt still has the night's verdict. The gate's searches are closed
 * now, or a hunt that runs out of time would make the next gate reuse tonight's passes. */
static void publish_gate(Run *run, Night *night, const Results *results) {
    night->gate = whole_of(night->options, results);
    journal_finish(run->journal, run->error);
    if (!night->gate->findings.count)
        return;
    Error error = {0};
    run_present(night->gate, run->settings);
    if (!result_save(run->state, night->gate, &error) ||
        !report_deliver_early(night->gate, &night->options->report, &error))
        progress_note(run->progress, "%s", error.message);
    progress_note(run->progress, "the gate is %s, with %s",
                  night->gate->status == RESULT_INCONCLUSIVE ? "inconclusive" : "red",
                  counted(night->gate->findings.count, "failure").text);
}

static char *write_command(const void *options, const char *command, const StrList *words) {
    return options_command_with(options, command, words);
}

static void after_gate(Task *task, Run *run, const Results *results, void *context) {
    Night *night = context;
    publish_gate(run, night, results);
    VEC(TriageRequest) requests = {0};
    for (size_t i = 0; i < results->count; i++) {
        const Options *own = configuration_at(night->options, i);
        vec_push(&requests, (TriageRequest){&night->histories.items[i], results->items[i],
                                            &own->run, &own->probe, &own->narrow,
                                            .hunt = {.settings = &own->regression,
                                                     .suite = &own->suite,
                                                     .command_line = write_command,
                                                     .context = own}});
    }
    triage(task, run, requests.items, requests.count);
    vec_free(&requests);
}

/* The session calls a run inconclusive when it is cut short, but the verdict is the gate's. */
static void restore_verdict(Result *result, const Result *gate, const char *state) {
    if (str_equal(result->reason, gate->reason))
        return;
    result_add_note(result, "The hunts stopped early, because %s. The next run goes on with them.",
                    str_or(result->reason, "they were cut short"));
    result->status = gate->status;
    result->verified = gate->verified;
    str_set(&result->reason, str_dup(gate->reason));
    result_save(state, result, &(Error){0});
}

static bool check_bundle_folder(const char *folder, Error *error) {
    return !folder || !path_exists(folder) || path_is_folder(folder) ||
           fail_input(error, "--bundle %s is a file; name a folder", folder);
}

int triage_command(const Options *options, Error *error) {
    Night night = {.options = options};
    bool ready = options_check_reports(options, error) &&
                 check_bundle_folder(options->narrow.bundle, error) &&
                 gate_read_all_files(options, &night.files, error) &&
                 histories_open(&night.histories, options, error);
    Result *result =
        ready
            ? run_matrix(&(Matrix){options, &night.histories, run_gate, after_gate, &night}, error)
            : NULL;
    if (result && night.gate)
        restore_verdict(result, night.gate, options->run.state);
    result_free(night.gate);
    histories_close(&night.histories);
    files_free(&night.files);
    if (!result)
        return error->status;
    report_deliver(result, &options->report, error);
    int status = result_exit_status(result);
    result_free(result);
    return status;
}
