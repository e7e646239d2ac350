#include "bisect/engine/run.h"

#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"
#include "bisect/engine/state.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

typedef struct {
    Run run;
    const State *state;
    Inquiry *inquiry;
    void *context;
    cJSON *result;
    Slurm slurm;
} Inquest;

bool run_halted(const Task *task, const Run *run) {
    return task_cancelled(task) || run->error->status;
}

static void inquire(Task *task, void *argument) {
    Inquest *inquest = argument;
    runner_share_lock(runner_of(task), inquest->state->lock);
    if (!inquest->run.options->slurm || slurm_start(task, &inquest->slurm, inquest->run.error))
        inquest->result = inquest->inquiry(task, &inquest->run, inquest->context);
}

static void tick(void *progress) {
    progress_tick(progress);
}

/* The journal holds absolute paths; people read short ones. */
static void shorten_paths(cJSON *result) {
    static const char *const MEMBERS[] = {"log", "reproduce"};
    json_each (finding, json_get(result, "findings"))
        for (size_t i = 0; i < COUNT_OF(MEMBERS); i++) {
            const char *path = json_text(finding, MEMBERS[i]);
            char *shown = path ? path_for_display(path) : NULL;
            json_set_text(finding, MEMBERS[i], shown);
            free(shown);
        }
    json_each (configuration, json_get(result, "configurations"))
        shorten_paths(configuration);
}

static void add_invocation(cJSON *result, const Options *options, double seconds) {
    cJSON *invocation = json_object_at(result, "invocation");
    char *here = path_absolute(".");
    json_set_text(invocation, "folder", here);
    json_set_strings(invocation, "words", &options->typed);
    json_set_number(result, "seconds", seconds);
    free(here);
}

static void say_how_to_go_on(cJSON *result, const Options *options, const char *why) {
    StrList words = {0};
    vec_each (word, &options->typed)
        if (!str_equal(*word, "--fresh"))
            strlist_add(&words, *word);
    char *command = strlist_command(&words);
    cJSON_DeleteItemFromObjectCaseSensitive(result, "next");
    result_add_next(result, why, command);
    free(command);
    strlist_free(&words);
}

/* The machine's fault goes into the result, in place of an error. */
static void conclude(Inquest *inquest, RunnerEnd end) {
    Run *run = &inquest->run;
    cJSON *result = inquest->result;
    if (run->error->status || end != RUNNER_FINISHED) {
        cJSON_DeleteItemFromObjectCaseSensitive(result, "reason");
        result_set_inconclusive(result, "%s",
                                run->error->status          ? run->error->message
                                : end == RUNNER_OUT_OF_TIME ? REASON_BUDGET
                                                            : "it was interrupted");
        json_set_flag(result, "verified", false);
        say_how_to_go_on(result, run->options,
                         run->error->status ? "Once that is mended, go on from here"
                                            : "Go on from here");
    } else if (!journal_finish(run->journal, run->error)) {
        result_add_note(result, "The search could not be closed (%s), so give --fresh next time.",
                        run->error->message);
    }
    *run->error = (Error){0};
    if (journal_damage(run->journal))
        result_add_note(result, "%s", journal_damage(run->journal));
    if (inquest->slurm.losses)
        result_add_note(result, "Slurm lost %zu of the jobs, which were run again.",
                        inquest->slurm.losses);
    shorten_paths(result);
}

static void hold_inquest(Inquest *inquest) {
    const Options *options = inquest->run.options;
    Run *run = &inquest->run;
    RunnerLimits limits = {.slots = options->jobs,
                           .test_slots = options->test_jobs,
                           .memory = options->memory,
                           .log_size = options->max_log_size,
                           .budget = options->budget,
                           .scratch = inquest->state->scratch,
                           .slurm = options->slurm ? &inquest->slurm : NULL,
                           .tick = tick,
                           .tick_context = run->progress};
    double began = clock_now();
    if (journal_damage(run->journal))
        progress_note(run->progress, "%s", journal_damage(run->journal));
    if (options->slurm)
        inquest->slurm = slurm_new(options->slurm, options->slurm_test, run->state);
    RunnerEnd end = runner_run(&limits, inquire, inquest);
    slurm_stop(&inquest->slurm);
    if (run->error->status == EXIT_BAD_INPUT) {
        cJSON_Delete(inquest->result);
        inquest->result = NULL;
        return;
    }
    if (!inquest->result)
        inquest->result = result_new(options->command);
    conclude(inquest, end);
    add_invocation(inquest->result, options, clock_now() - began);
    Error unsaved = {0};
    if (!result_save(run->state, inquest->result, &unsaved))
        result_add_note(inquest->result, "This result is not kept for `report` and `narrow`: %s.",
                        unsaved.message);
}

static bool follows_budget(const Run *run) {
    cJSON *last = result_read_last(run->state, run->options->command, &(Error){0});
    bool spent = str_equal(json_text(last, "reason"), REASON_BUDGET);
    cJSON_Delete(last);
    return spent;
}

cJSON *run_inquiry(const Options *options, Inquiry *inquiry, void *context, Error *error) {
    State state;
    Inquest inquest = {{.options = options, .error = error}, &state, inquiry, .context = context};
    Run *run = &inquest.run;
    if (!report_check_options(options, error) || !(run->rules = rules_load(&options->rules, error)))
        return NULL;
    if (state_open(&state, options->state, options->max_state_size, error) &&
        (run->journal = journal_open(state.journal, options->fresh, error))) {
        run->state = state.folder;
        run->logs = state.logs;
        run->follows_budget = follows_budget(run);
        run->progress = progress_new(options->quiet);
        hold_inquest(&inquest);
    }
    slurm_free(&inquest.slurm);
    progress_free(run->progress);
    journal_close(run->journal);
    state_close(&state);
    rules_free(run->rules);
    return inquest.result;
}
