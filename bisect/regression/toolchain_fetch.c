/* A nightly that was never published cannot be tested, and is not remembered, since it may still
 * come. Any other failure of the command is the machine's fault, and stops the search. */
#include "bisect/regression/toolchain_fetch.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/regression/toolchain_build.h"

enum { STATUS_NO_SUCH_TOOLCHAIN = 125 };

Digest toolchain_fetch_id(const char *name) {
    return digest_of(name);
}

static Outcome judge_fetch(Run *run, const JobResult *job, const char *name, const char *prefix,
                           const char *log) {
    if (job->end == JOB_CANCELLED)
        return OUTCOME_CANCELLED;
    if (job->end == JOB_EXITED && job->code == STATUS_NO_SUCH_TOOLCHAIN)
        return OUTCOME_UNKNOWN;
    if (job_passed(job) && prefix_holds_files(prefix)) {
        unlink(log);
        return OUTCOME_PASS;
    }
    char *shown = path_for_display(log);
    error_set(EXIT_INCONCLUSIVE, run->error, "--toolchain-fetch %s for %s%s%s (see %s)",
              job_passed(job) ? "installed nothing into $" PREFIX_VARIABLE : "failed", name,
              *job->problem ? ": " : "", job->problem, shown);
    free(shown);
    return OUTCOME_BROKEN;
}

static Outcome run_command(Task *task, Workspaces *workspaces, const char *name,
                           const char *prefix) {
    Run *run = workspaces->run;
    StrList env = recipe_env(workspaces);
    strlist_take(&env, str_format(PREFIX_VARIABLE "=%s", prefix));
    strlist_take(&env, str_format("CTSBISECT_NAME=%s", name));
    char *log = str_format("%s/fetch-%.10s.log", run->logs, toolchain_fetch_id(name).hex);
    progress_note(run->progress, "Fetching the toolchain %s", name);
    JobResult job =
        job_run(task, &(JobSpec){JOB_QUERY, .env = &env, .log = log,
                                 .script = workspaces->candidates->settings->toolchain_fetch});
    Outcome outcome = judge_fetch(run, &job, name, prefix, log);
    free(log);
    strlist_free(&env);
    return outcome;
}

char *toolchain_fetch(Task *task, Workspaces *workspaces, const char *name, Setup *setup) {
    ToolchainCache *cache = &workspaces->cache;
    Error *error = workspaces->run->error;
    ToolchainStatus status = toolchain_await(task, workspaces, toolchain_fetch_id(name).hex, setup);
    char *prefix = toolchain_cache_prefix(cache, setup->entry);
    Outcome outcome = task_cancelled(task) ? OUTCOME_CANCELLED : OUTCOME_PASS;
    if (outcome == OUTCOME_PASS && status != TOOLCHAIN_INSTALLED) {
        outcome = toolchain_cache_begin(cache, setup->entry, error)
                      ? run_command(task, workspaces, name, prefix)
                      : OUTCOME_BROKEN;
        status = outcome == OUTCOME_PASS ? TOOLCHAIN_INSTALLED : TOOLCHAIN_ABSENT;
        if (!toolchain_cache_finish(cache, setup->entry, status, true, error))
            outcome = OUTCOME_BROKEN;
    }
    setup->verdict.outcome = outcome;
    if (outcome == OUTCOME_UNKNOWN)
        setup->note = str_dup("there is no such toolchain to fetch");
    if (outcome != OUTCOME_PASS)
        str_set(&prefix, NULL);
    return prefix;
}
