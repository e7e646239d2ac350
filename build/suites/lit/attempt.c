#include "build/suites/lit/attempt.h"

#include <errno.h>
#include <stdio.h>

#include "base/str.h"
#include "build/process/environment.h"
#include "build/suites/lit/invocation.h"

static char *pasteable_run_line(const LitSuite *lit, const LitTest *test, const char *output) {
    char *command = test->folder ? lit_failing_run_line(output) : NULL;
    if (!command)
        return NULL;
    Text pasted = {0};
    environment_add_exports(&pasted, &lit->env);
    text_add(&pasted, "cd ");
    text_add_shell_word(&pasted, test->folder);
    text_printf(&pasted, " && %s", command);
    free(command);
    return text_take(&pasted);
}

/* A shard that died is reported under its own name, whose numbers depend on the machine. */
static const char *lasting_name(const LitTest *test, const LitResult *result) {
    bool is_shard = test->shards && !str_starts(result->output, "Script:");
    return is_shard ? test->full_name : result->name;
}

/* The log is what lit would print for this test alone. The classifier learns of a time-out from the
 * step, so the heading then gets a prefix that keeps it from counting as a second failure. */
static void add_to_log(LitAttempt *attempt, const char *name, const LitResult *result,
                       Error *error) {
    FILE *log = fopen(attempt->log, "ae");
    int length = log ? fprintf(log, "%s%s: %s (1 of 1)\n%s\n",
                               str_equal(result->code, "TIMEOUT") ? "lit: " : "", result->code,
                               name, str_equal(result->code, "XPASS") ? "" : result->output)
                     : -1;
    if (!log || fclose(log) != 0 || length < 0)
        error_set(EXIT_INCONCLUSIVE, error, "cannot write %s: %s", attempt->log, strerror(errno));
    else
        attempt->log_length += (size_t)length;
}

void lit_attempt_announce(LitAttempt *attempt, const char *code) {
    attempt->announced++;
    attempt->announced_failure |= lit_code_fails(code);
    attempt->supported |= !str_equal(code, "UNSUPPORTED");
}

void lit_attempt_add(LitAttempt *attempt, const Probing *probing, const LitTest *test,
                     const LitResult *result, size_t log_size) {
    attempt->reported = true;
    attempt->supported |= !str_equal(result->code, "UNSUPPORTED");
    attempt->seconds += result->seconds;
    if (!lit_code_fails(result->code))
        return;
    if (!attempt->facts.outcome) {
        attempt->log = suite_new_log(probing->suite, test->full_name, probing->error);
        attempt->timed_out = str_equal(result->code, "TIMEOUT");
        attempt->facts.outcome = str_dup(result->code);
        if (str_equal(result->code, "XPASS"))
            attempt->facts.advice =
                str_dup("It passes, so its XFAIL mark is stale; remove the mark.");
        else
            attempt->facts.run_line = pasteable_run_line(probing->suite->own, test, result->output);
    }
    strlist_add(&attempt->cases, lasting_name(test, result));
    if (attempt->log && attempt->log_length < log_size)
        add_to_log(attempt, lasting_name(test, result), result, probing->error);
}

bool lit_attempt_announced_pass(const LitAttempt *attempt, const LitTest *test) {
    return attempt->announced >= (test->shards ? test->shards : 1) && !attempt->announced_failure;
}

Reaction lit_attempt_report(Task *task, const LitAttempt *attempt, const Probing *probing,
                            Step step) {
    const Suite *suite = probing->suite;
    const LitSuite *lit = suite->own;
    const LitTest *test = &lit->tests[step.unit];
    char *script = lit_script_for(lit, test);
    step.stage = STAGE_RUN;
    step.target = suite->units.items[step.unit].name;
    step.source = test->source;
    step.script = script;
    step.folder = suite->spec.work;
    step.env = &lit->env;
    step.log = attempt->log;
    step.failed = attempt->log != NULL;
    step.skipped = !attempt->supported;
    step.job = (JobResult){attempt->timed_out ? JOB_TIMED_OUT : JOB_EXITED, step.failed,
                           .seconds = attempt->seconds, .ran_alone = job_slots(task) == 1};
    step.cases = &attempt->cases;
    step.lit = &attempt->facts;
    Reaction reaction = probing->observer->step_finished(task, probing->observer->self, &step);
    free(script);
    return reaction;
}

void lit_attempt_clear(LitAttempt *attempt) {
    free(attempt->log);
    strlist_free(&attempt->cases);
    free(attempt->facts.outcome);
    free(attempt->facts.advice);
    free(attempt->facts.run_line);
    *attempt = (LitAttempt){0};
}
