/* A commit that does not build cannot tell us anything, unless the machine is to blame: then the
 * search stops, and nothing is remembered. */
#include "bisect/regression/toolchain_build.h"

#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/regression/workspace_paths.h"
#include "build/process/environment.h"

void unset_git_variables(StrList *env) {
    const char *names[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                           "GIT_OBJECT_DIRECTORY"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (getenv(names[i]))
            strlist_add(env, names[i]);
}

/* Variables that hold {toolchain} are left out, since the toolchain does not exist until this build
 * ends. */
StrList recipe_env(const Workspaces *workspaces) {
    StrList env = {0};
    vec_each (variable, &workspaces->spec->env)
        if (!strstr(*variable, "{toolchain}"))
            strlist_add(&env, *variable);
    return env;
}

Digest recipe_digest(const Workspaces *workspaces) {
    StrList env = recipe_env(workspaces), relevant = environment_for_build(&env);
    Digest digest = DIGEST(key_text(workspaces->recipe.digest.hex),
                           key_text(commit_name(&workspaces->candidates->outer_commit).text),
                           key_list(&relevant));
    strlist_free(&relevant);
    strlist_free(&env);
    return digest;
}

bool prefix_holds_files(const char *prefix) {
    StrList names = folder_list(prefix);
    bool any = false;
    for (size_t i = 0; i < names.count && !any; i++) {
        char *path = path_join(prefix, names.items[i]);
        any = !path_is_folder(path) || prefix_holds_files(path);
        free(path);
    }
    strlist_free(&names);
    return any;
}

static bool is_machines_fault(const Step *step, const Findings *findings) {
    int signal = job_signal(&step->job);
    return signal == SIGKILL || signal == SIGTERM ||
           (findings->count && class_blames_machine(findings->items[0]->class));
}

static JobResult run_in_checkout(Task *task, Workspaces *workspaces, const Step *step,
                                 const Setup *setup) {
    if (!workspaces_mark_busy(workspaces, setup, true))
        return job_broken("cannot write to", setup->checkout);
    JobResult result =
        job_run(task, &(JobSpec){JOB_BUILD, .script = step->script, .folder = step->folder,
                                 .env = step->env, .log = step->log,
                                 .slots = job_slots(task) / workspaces_builders(workspaces),
                                 .alone = step->alone});
    if (job_signal(&result) != SIGKILL)
        workspaces_mark_busy(workspaces, setup, false);
    return result;
}

static Outcome judge_failed_build(Run *run, const Step *step, const char *commit, Setup *setup) {
    setup->verdict.findings = probe_explain(run, step);
    const Finding *cause = findings_first(&setup->verdict.findings);
    const char *message = cause ? cause->message : NULL;
    char *log = path_for_display(step->log);
    if (is_machines_fault(step, &setup->verdict.findings))
        error_set(EXIT_INCONCLUSIVE, run->error,
                  "the machine failed to build the compiler at %s: %s (see %s)", commit,
                  str_or(message, ""), log);
    setup->note = str_format("the compiler does not build: %s (see %s)",
                             str_or(message, "the recipe failed"), log);
    free(log);
    return run->error->status ? OUTCOME_BROKEN : OUTCOME_UNKNOWN;
}

/* A recipe that was itself killed is not retried, because no tool was left to remove its
 * half-written output. */
static bool deserves_retry(Run *run, const Step *step) {
    if (step->job.end != JOB_EXITED || job_passed(&step->job) || job_signal(&step->job) == SIGKILL)
        return false;
    Findings findings = probe_classify(run, step);
    bool retry = is_machines_fault(step, &findings);
    findings_free(&findings);
    return retry;
}

static Outcome run_recipe(Task *task, Workspaces *workspaces, const char *commit,
                          const char *prefix, Setup *setup) {
    Run *run = workspaces->run;
    StrList env = recipe_env(workspaces);
    unset_git_variables(&env);
    strlist_take(&env, str_format(PREFIX_VARIABLE "=%s", prefix));
    char *log = str_format("%s/toolchain-%s.log", run->logs, commit);
    char *script =
        workspace_command(workspaces, setup, workspaces->candidates->settings->toolchain_build);
    Step step = {STAGE_COMMAND, NO_UNIT,    .script = script, .folder = setup->checkout,
                 .env = &env,   .log = log, .failed = true};
    progress_note(run->progress, "Building the compiler at %s", commit);
    step.job = run_in_checkout(task, workspaces, &step, setup);
    if (deserves_retry(run, &step) && folder_remove(prefix, run->error) &&
        folder_make(prefix, run->error)) {
        progress_note(run->progress, "The machine failed to build it; trying again alone");
        step.alone = true;
        step.job = run_in_checkout(task, workspaces, &step, setup);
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
    } else if (!prefix_holds_files(prefix)) {
        setup->note = str_dup("the recipe installed nothing into $" PREFIX_VARIABLE
                              ", which differs for each commit");
        outcome = OUTCOME_UNKNOWN;
    } else {
        unlink(log);
    }
    free(script);
    free(log);
    strlist_free(&env);
    return outcome;
}

static Outcome build(Task *task, Workspaces *workspaces, const git_oid *commit, Setup *setup) {
    Error *error = workspaces->run->error;
    char *prefix = toolchain_cache_prefix(&workspaces->cache, setup->entry);
    Outcome outcome =
        toolchain_cache_begin(&workspaces->cache, setup->entry, error)
            ? run_recipe(task, workspaces, commit_short_name(commit).text, prefix, setup)
            : OUTCOME_BROKEN;
    ToolchainStatus status = outcome == OUTCOME_PASS      ? TOOLCHAIN_INSTALLED
                             : outcome == OUTCOME_UNKNOWN ? TOOLCHAIN_UNBUILDABLE
                                                          : TOOLCHAIN_ABSENT;
    if (!toolchain_cache_finish(&workspaces->cache, setup->entry, status, !setup->has_leftovers,
                                error))
        outcome = OUTCOME_BROKEN;
    free(prefix);
    return outcome;
}

/* A commit whose build failed before is not built again. The ends of the range are, since the user
 * was told to mend their build and may have done so. */
static bool believes_failure(const Workspaces *workspaces, const git_oid *commit) {
    const Candidates *candidates = workspaces->candidates;
    size_t at = range_find(candidates->range, commit);
    return !workspaces->run->settings->fresh && at >= candidates->old_count &&
           at != candidates->count - 1;
}

ToolchainStatus toolchain_await(Task *task, Workspaces *workspaces, const char *commit,
                                Setup *setup) {
    setup->entry = toolchain_cache_entry(&workspaces->cache, commit);
    toolchain_cache_hold(&workspaces->cache, setup->entry);
    ToolchainStatus status;
    while ((status = toolchain_cache_status(&workspaces->cache, setup->entry)) ==
               TOOLCHAIN_BUILDING &&
           !task_cancelled(task))
        task_sleep(task, 0.2);
    return status;
}

bool recipe_install(Task *task, Workspaces *workspaces, const git_oid *commit, bool clean,
                    Setup *setup) {
    ToolchainStatus status = toolchain_await(task, workspaces, commit_name(commit).text, setup);
    if (status != TOOLCHAIN_ABSENT && !toolchain_cache_is_clean(&workspaces->cache, setup->entry)) {
        status = clean ? TOOLCHAIN_ABSENT : status;
        setup->has_leftovers |= !clean;
    }
    if (task_cancelled(task)) {
        setup->verdict.outcome = OUTCOME_CANCELLED;
    } else if (status == TOOLCHAIN_UNBUILDABLE && believes_failure(workspaces, commit)) {
        setup->note = str_dup("the compiler did not build there earlier; --fresh tries again");
        setup->verdict.outcome = OUTCOME_UNKNOWN;
    } else if (status != TOOLCHAIN_INSTALLED) {
        setup->verdict.outcome = build(task, workspaces, commit, setup);
    }
    return setup->verdict.outcome == OUTCOME_PASS;
}
