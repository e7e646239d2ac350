/* Opens what a command with probes needs, runs it in the event loop, and completes its result. */
#include "bisect/engine/run.h"

#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"
#include "bisect/engine/state.h"

typedef struct {
    Run run;
    const State *state;
    RunBody *body;
    void *context;
    Result *result;
    Slurm slurm;
    Task *task;             /* the body's, while it runs */
    double next_size_check; /* on clock_now's clock */
} Session;

bool run_halted(const Task *task, const Run *run) {
    return task_cancelled(task) || run->error->status;
}

static void run_body(Task *task, void *argument) {
    Session *session = argument;
    session->task = task;
    runner_share_lock(runner_of(task), session->state->lock);
    if (!session->run.settings->slurm || slurm_start(task, &session->slurm, session->run.error))
        session->result = session->body(task, &session->run, session->context);
    session->task = NULL;
}

/* Measuring a large folder takes a while, so it gets a fixed, small share of the time. */
static void watch_state_size(Session *session) {
    static const double SHORTEST_PAUSE = 1, PAUSE_PER_SECOND_SPENT = 200;
    double began = clock_now();
    if (!session->task || session->run.error->status || began < session->next_size_check)
        return;
    Error error = {0};
    if (!state_check_size(session->state, session->run.settings->max_state_size, &error)) {
        error_set(EXIT_INCONCLUSIVE, session->run.error, "%s", error.message);
        task_cancel(session->task);
    }
    double now = clock_now();
    session->next_size_check = now + fmax(SHORTEST_PAUSE, (now - began) * PAUSE_PER_SECOND_SPENT);
}

static void tick(void *context) {
    Session *session = context;
    progress_tick(session->run.progress);
    watch_state_size(session);
}

static void shorten_path(char **path) {
    if (*path)
        str_set(path, path_for_display(*path));
}

/* The journal holds absolute paths; people read short ones. */
static void shorten_paths(Result *result) {
    vec_each_pointer (finding, &result->findings) {
        shorten_path(&finding->log);
        shorten_path(&finding->reproduce);
    }
    vec_each_pointer (configuration, &result->configurations)
        shorten_paths(configuration);
}

static void add_invocation(Result *result, const RunSettings *settings) {
    if (!result->invocation)
        result->invocation = mem_alloc(1, sizeof *result->invocation);
    str_set(&result->invocation->folder, path_absolute("."));
    strlist_free(&result->invocation->words);
    strlist_add_all(&result->invocation->words, &settings->typed);
}

void run_present(Result *result, const RunSettings *settings) {
    shorten_paths(result);
    add_invocation(result, settings);
}

static void say_how_to_go_on(Result *result, const RunSettings *settings, const char *why) {
    StrList words = {0};
    vec_each (word, &settings->typed)
        if (!str_equal(*word, "--fresh"))
            strlist_add(&words, *word);
    char *command = strlist_command(&words);
    result_clear_next(result);
    result_add_next(result, why, command);
    free(command);
    strlist_free(&words);
}

/* The machine's fault goes into the result, in place of an error. */
static void conclude(Session *session, RunnerEnd end) {
    Run *run = &session->run;
    Result *result = session->result;
    if (run->error->status || end != RUNNER_FINISHED) {
        str_set(&result->reason, NULL);
        result_set_inconclusive(result, "%s",
                                run->error->status          ? run->error->message
                                : end == RUNNER_OUT_OF_TIME ? REASON_BUDGET
                                                            : "it was interrupted");
        result->verified = false;
        say_how_to_go_on(result, run->settings,
                         run->error->status ? "Once that is mended, go on from here"
                                            : "Go on from here");
    } else if (!journal_finish(run->journal, run->error)) {
        result_add_note(result, "The search could not be closed (%s), so give --fresh next time.",
                        run->error->message);
    }
    *run->error = (Error){0};
    if (journal_damage(run->journal))
        result_add_note(result, "%s", journal_damage(run->journal));
    if (session->slurm.losses)
        result_add_note(result, "Slurm lost %zu of the jobs, which were run again.",
                        session->slurm.losses);
}

static void run_event_loop(Session *session) {
    const RunSettings *settings = session->run.settings;
    Run *run = &session->run;
    RunnerLimits limits = {.slots = settings->jobs,
                           .test_slots = settings->test_jobs,
                           .memory = settings->memory,
                           .log_size = settings->max_log_size,
                           .budget = settings->budget,
                           .scratch = session->state->scratch,
                           .slurm = settings->slurm ? &session->slurm : NULL,
                           .tick = tick,
                           .tick_context = session};
    double began = clock_now();
    if (journal_damage(run->journal))
        progress_note(run->progress, "%s", journal_damage(run->journal));
    if (settings->slurm)
        session->slurm = slurm_new(settings->slurm, settings->slurm_test, run->state);
    RunnerEnd end = runner_run(&limits, run_body, session);
    slurm_stop(&session->slurm);
    if (run->error->status == EXIT_BAD_INPUT) {
        result_free(session->result);
        session->result = NULL;
        return;
    }
    if (!session->result)
        session->result = result_new(settings->command);
    conclude(session, end);
    run_present(session->result, settings);
    session->result->seconds = clock_now() - began;
    Error unsaved = {0};
    if (!result_save(run->state, session->result, &unsaved))
        result_add_note(session->result, "This result is not kept for `report` and `narrow`: %s.",
                        unsaved.message);
}

static bool follows_budget(const Run *run) {
    Result *last = result_read_last(run->state, run->settings->command, &(Error){0});
    bool spent = str_equal(last ? last->reason : NULL, REASON_BUDGET);
    result_free(last);
    return spent;
}

Result *run_session(const RunSettings *settings, const ProbeSettings *probe, RunBody *body,
                    void *context, Error *error) {
    State state;
    Session session = {
        {.settings = settings, .probe = probe, .error = error}, &state, body, .context = context};
    Run *run = &session.run;
    if (!(run->rules = rules_load(&settings->rules, error)))
        return NULL;
    Secrets secrets = secrets_of_environment();
    secrets_add_words(&secrets, &settings->typed);
    run->secrets = &secrets;
    if (state_open(&state, settings->state, settings->max_state_size, error) &&
        (run->journal = journal_open(state.journal, settings->fresh, error))) {
        journal_forget_misread(run->journal, run->rules);
        run->state = state.folder;
        run->logs = state.logs;
        run->follows_budget = follows_budget(run);
        run->progress = progress_new(settings->quiet, &secrets);
        run_event_loop(&session);
    }
    slurm_free(&session.slurm);
    progress_free(run->progress);
    journal_close(run->journal);
    state_close(&state);
    rules_free(run->rules);
    secrets_free(&secrets);
    return session.result;
}
