#include "bisect/narrow/attempt.h"

#include <signal.h>
#include <unistd.h>

#include "base/str.h"
#include "build/suites/cmake/single_steps.h"

/* The status of timeout(1), and how much longer we wait than a script's own limit. */
enum { TIMED_OUT_STATUS = 124, GRACE_SECONDS = 10 };

char *attempt_time_limit(const Narrowing *narrowing) {
    double limit = narrowing->session->suite->spec.step_timeout;
    return finding_is(narrowing->finding, "timeout") && narrowing->finding->stage != STAGE_RUN &&
                   limit > 0
               ? str_format("timeout --verbose --kill-after 5 %g ", limit)
               : str_format("%s", "");
}

static StrList variables_for(const Narrowing *narrowing, const AttemptSpec *spec) {
    const Suite *suite = narrowing->session->suite;
    StrList given = spec->runs_test ? suite_run_env(suite) : (StrList){0}, env = {0};
    if (!spec->runs_test && suite->spec.kind == &CMAKE_SUITE)
        strlist_add_all(&given, single_step_env(suite));
    /* A bundle holds no secrets, so its reader has to set those. */
    vec_each_pointer (variable, &given) {
        char *name = str_slice(variable, strcspn(variable, "="));
        if (!spec->in_own_environment || secret_is_named(name))
            strlist_add(&env, variable);
        free(name);
    }
    strlist_free(&given);
    if (spec->env)
        strlist_add_all(&env, spec->env);
    strlist_take(&env, str_format("TMPDIR=%s", spec->folder));
    return env;
}

/* A shell stands between us and the command, and reports a signal or a time-out as a status. */
static JobResult as_if_direct(const Narrowing *narrowing, JobResult job) {
    if (job.end == JOB_EXITED && finding_is(narrowing->finding, "timeout") &&
        (job.code == TIMED_OUT_STATUS || job_signal(&job) == SIGKILL)) {
        job.end = JOB_TIMED_OUT;
    } else if (job_signal(&job) && job_signal(&job) < NSIG) {
        job.code = job_signal(&job);
        job.end = JOB_SIGNALLED;
    }
    return job;
}

static Findings classify(const Narrowing *narrowing, const AttemptSpec *spec, const JobResult *job,
                         const char *log) {
    const StrList *cases = &narrowing->finding->cases;
    Step step = {spec->runs_test ? STAGE_RUN : STAGE_LINK, NO_UNIT,        .log = log,
                 .job = as_if_direct(narrowing, *job),     .failed = true, .sought = spec->sought};
    /* The selected cases run in order, and a hang or a crash is that of the last. */
    StrList last = cases->count ? (StrList){cases->items + cases->count - 1, 1, 1} : *cases;
    step.cases = &last;
    Findings findings = probe_classify(narrowing->session->run, &step);
    /* Our commands make no target of the build, so none belongs in a signature. */
    vec_each_pointer (finding, &findings)
        if (finding->cause)
            str_set(&finding->signature, str_dup(finding->cause));
    return findings;
}

Attempt attempt_run(Task *task, const Narrowing *narrowing, const AttemptSpec *spec) {
    Error *error = narrowing->session->run->error;
    StrList env = variables_for(narrowing, spec);
    char *log = spec->log ? str_dup(spec->log) : job_scratch_file(task);
    double limit = spec->slots ? 0 : narrowing->session->suite->spec.step_timeout;
    Attempt attempt = {
        .job =
            job_run(task, &(JobSpec){spec->runs_test ? JOB_TEST : JOB_BUILD, .script = spec->script,
                                     .folder = spec->folder, .env = &env, .log = log,
                                     .timeout = limit > 0 ? limit + GRACE_SECONDS : 0,
                                     .slots = spec->slots})};
    attempt.passed = job_passed(&attempt.job);
    if (attempt.job.end == JOB_BROKEN)
        error_set(EXIT_INCONCLUSIVE, error, "%s", attempt.job.problem);
    else if (!attempt.passed && attempt.job.end != JOB_CANCELLED)
        attempt.findings = classify(narrowing, spec, &attempt.job, log);
    if (finding_is(findings_first(&attempt.findings), "disk-full"))
        error_set(EXIT_INCONCLUSIVE, error, "the disk is full under %s", spec->folder);
    if (!spec->log)
        unlink(log);
    free(log);
    strlist_free(&env);
    return attempt;
}

Attempt attempt_words(Task *task, const Narrowing *narrowing, const StrList *words,
                      const char *folder, const StrList *env) {
    char *limit = attempt_time_limit(narrowing);
    char *command = strlist_command(words);
    /* With a second command after it, the shell reports a crash as it does in a bundle's script. */
    char *script = str_format("%s%s || exit", limit, command);
    Attempt attempt = attempt_run(task, narrowing, &(AttemptSpec){script, folder, .env = env});
    free(script);
    free(command);
    free(limit);
    return attempt;
}

bool attempt_words_pass(Task *task, const Narrowing *narrowing, const StrList *words,
                        const char *folder) {
    Attempt attempt = attempt_words(task, narrowing, words, folder, NULL);
    attempt_free(&attempt);
    return attempt.passed;
}

const char *attempt_signature(const Attempt *attempt) {
    return attempt->findings.count ? attempt->findings.items[0]->signature : NULL;
}

bool attempt_shows(const Attempt *attempt, const Narrowing *narrowing) {
    vec_each_pointer (observed, &attempt->findings)
        if (narrowing_is(narrowing, observed))
            return true;
    return false;
}

void attempt_free(Attempt *attempt) {
    findings_free(&attempt->findings);
}
