/* A commit that does not build cannot tell us anything, unless the machine is to blame: then the
 * search stops, and nothing is remembered. */
#include "bisect/regression/toolchain_build.h"

#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"

void unset_git_variables(StrList *env) {
    const char *names[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                           "GIT_OBJECT_DIRECTORY"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (getenv(names[i]))
            strlist_add(env, names[i]);
}

/* A variable that names the toolchain is for its users: it does not exist yet. */
static StrList recipe_env(const Lanes *lanes) {
    StrList env = {0};
    vec_each (variable, &lanes->spec->env)
        if (!strstr(*variable, "{toolchain}"))
            strlist_add(&env, *variable);
    return env;
}

Digest recipe_digest(const Lanes *lanes) {
    StrList env = recipe_env(lanes), relevant = environment_for_build(&env);
    Digester digester = digester_new();
    digester_add(&digester, lanes->recipe.digest.hex);
    digester_add(&digester, commit_name(&lanes->subject->outer_commit).text);
    digester_add_list(&digester, &relevant);
    strlist_free(&relevant);
    strlist_free(&env);
    return digester_finish(&digester);
}

static bool holds_files(const char *prefix) {
    StrList names = folder_list(prefix);
    bool any = false;
    for (size_t i = 0; i < names.count && !any; i++) {
        char *path = path_join(prefix, names.items[i]);
        any = !path_is_folder(path) || holds_files(path);
        free(path);
    }
    strlist_free(&names);
    return any;
}

static bool is_machines_fault(const Step *step, const cJSON *findings) {
    int signal = job_signal(&step->job);
    return signal == SIGKILL || signal == SIGTERM ||
           class_blames_machine(json_text_or(json_first(findings), "class", ""));
}

static JobResult run_in_checkout(Task *task, Lanes *lanes, const Step *step, const Setup *setup) {
    if (!lanes_mark_busy(lanes, setup, true))
        return job_broken("cannot write to", setup->checkout);
    JobResult result = job_run(
        task, &(JobSpec){JOB_BUILD, .script = step->script, .folder = step->folder,
                         .env = step->env, .log = step->log,
                         .slots = job_slots(task) / lanes_builders(lanes), .alone = step->alone});
    if (job_signal(&result) != SIGKILL)
        lanes_mark_busy(lanes, setup, false);
    return result;
}

static Outcome judge_failed_build(Run *run, const Step *step, const char *commit, Setup *setup) {
    setup->verdict.findings = probe_explain(run, step);
    const cJSON *cause = json_first(setup->verdict.findings);
    char *log = path_for_display(step->log);
    if (is_machines_fault(step, setup->verdict.findings))
        error_set(EXIT_INCONCLUSIVE, run->error,
                  "the machine failed to build the compiler at %s: %s (see %s)", commit,
                  json_text_or(cause, "message", ""), log);
    setup->note = str_format("the compiler does not build: %s (see %s)",
                             json_text_or(cause, "message", "the recipe failed"), log);
    free(log);
    return run->error->status ? OUTCOME_BROKEN : OUTCOME_UNKNOWN;
}

/* Not after a kill of the recipe itself, which leaves no tool to remove a half-written output. */
static bool deserves_retry(Run *run, const Step *step) {
    if (step->job.end != JOB_EXITED || job_passed(&step->job) || job_signal(&step->job) == SIGKILL)
        return false;
    cJSON *findings = probe_classify(run, step);
    bool retry = is_machines_fault(step, findings);
    cJSON_Delete(findings);
    return retry;
}

static Outcome run_recipe(Task *task, Lanes *lanes, const char *commit, const char *prefix,
                          Setup *setup) {
    Run *run = lanes->run;
    StrList env = recipe_env(lanes);
    unset_git_variables(&env);
    strlist_take(&env, str_format(PREFIX_VARIABLE "=%s", prefix));
    char *log = str_format("%s/toolchain-%s.log", run->logs, commit);
    Step step = {STAGE_COMMAND,
                 NO_UNIT,
                 .script = run->options->toolchain_build,
                 .folder = setup->checkout,
                 .env = &env,
                 .log = log,
                 .failed = true};
    progress_note(run->progress, "Building the compiler at %s", commit);
    step.job = run_in_checkout(task, lanes, &step, setup);
    if (deserves_retry(run, &step) && folder_remove(prefix, run->error) &&
        folder_make(prefix, run->error)) {
        progress_note(run->progress, "The machine failed to build it; trying again alone");
        step.alone = true;
        step.job = run_in_checkout(task, lanes, &step, setup);
    }
    Outcome outcome = OUTCOME_PASS;
    if (step.job.end == JOB_CANCELLED) {
        outcome = OUTCOME_CANCELLED;
    } else if (step.job.end == JOB_BROKEN) {
        error_set(EXIT_INCONCLUSIVE, run->error, "cannot build the compiler at %s: %s", commit,
                  step.job.problem);
        outcome = OUTCOME_BROKEN;
    } else if (!job_passed(&step.job)) {
        outcome = judge_failed_build(run, &step, commit, setup);
    } else if (!holds_files(prefix)) {
        setup->note = str_dup("the recipe installed nothing into $" PREFIX_VARIABLE
                              ", which differs for each commit");
        outcome = OUTCOME_UNKNOWN;
    } else {
        unlink(log);
    }
    free(log);
    strlist_free(&env);
    return outcome;
}

static Outcome build(Task *task, Lanes *lanes, const git_oid *commit, Setup *setup) {
    Error *error = lanes->run->error;
    char *prefix = toolchain_cache_prefix(&lanes->cache, setup->entry);
    Outcome outcome = toolchain_cache_begin(&lanes->cache, setup->entry, error)
                          ? run_recipe(task, lanes, commit_short_name(commit).text, prefix, setup)
                          : OUTCOME_BROKEN;
    ToolchainStatus status = outcome == OUTCOME_PASS      ? TOOLCHAIN_INSTALLED
                             : outcome == OUTCOME_UNKNOWN ? TOOLCHAIN_UNBUILDABLE
                                                          : TOOLCHAIN_ABSENT;
    if (!toolchain_cache_finish(&lanes->cache, setup->entry, status, error))
        outcome = OUTCOME_BROKEN;
    free(prefix);
    return outcome;
}

/* A failed build is believed, but not at an end: there the user has just been told to mend it. */
static bool believes_failure(const Lanes *lanes, const git_oid *commit) {
    const Subject *subject = lanes->subject;
    size_t at = range_find(subject->range, commit);
    return !subject->options->fresh && at >= subject->old_count && at != subject->count - 1;
}

bool recipe_install(Task *task, Lanes *lanes, const git_oid *commit, Setup *setup) {
    setup->entry = toolchain_cache_entry(&lanes->cache, commit_name(commit).text);
    toolchain_cache_hold(&lanes->cache, setup->entry);
    ToolchainStatus status;
    while ((status = toolchain_cache_status(&lanes->cache, setup->entry)) == TOOLCHAIN_BUILDING &&
           !task_cancelled(task))
        task_sleep(task, 0.2);
    if (task_cancelled(task)) {
        setup->verdict.outcome = OUTCOME_CANCELLED;
    } else if (status == TOOLCHAIN_UNBUILDABLE && believes_failure(lanes, commit)) {
        setup->note = str_dup("the compiler did not build there earlier; --fresh tries again");
        setup->verdict.outcome = OUTCOME_UNKNOWN;
    } else if (status != TOOLCHAIN_INSTALLED) {
        setup->verdict.outcome = build(task, lanes, commit, setup);
    }
    return setup->verdict.outcome == OUTCOME_PASS;
}
