/* From a failed step to its findings, each with its log and a script that repeats it. */
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/probe/probe.h"
#include "build/process/environment.h"

static void add_command(Text *script, const Run *run, const Step *step) {
    bool building = step->stage == STAGE_COMPILE || step->stage == STAGE_LINK;
    double limit = building ? run->probe->step_timeout : run->probe->test_timeout;
    if (step->job.end != JOB_TIMED_OUT) {
        text_add(script, step->script);
        return;
    }
    text_printf(script, "exec timeout --verbose --kill-after 5 %g sh -c ",
                limit > 0 && limit < step->job.seconds ? limit : step->job.seconds);
    text_add_shell_word(script, step->script);
}

static char *write_reproducer(Run *run, const Step *step) {
    Text script = {0};
    text_add(&script, "#!/bin/sh\n# Repeats a failure that ctsbisect saw.\n");
    environment_add_exports(&script, step->env);
    text_add(&script, "cd ");
    text_add_shell_word(&script, step->folder ? step->folder : ".");
    text_add(&script, " || exit 125\n");
    add_command(&script, run, step);
    text_add_char(&script, '\n');
    size_t stem = strlen(step->log) - (str_ends(step->log, ".log") ? strlen(".log") : 0);
    char *path = str_format("%.*s.sh", (int)stem, step->log);
    if (!file_replace_script(path, script.bytes, run->error))
        str_set(&path, NULL);
    text_free(&script);
    return path;
}

static LogContext context_of(const Run *run, const Step *step) {
    LogContext context = {
        .kind = step->stage == STAGE_RUN       ? LOG_TEST
                : step->stage == STAGE_COMMAND ? LOG_COMMAND
                                               : LOG_EDGE,
        .status = step->job.end == JOB_EXITED ? step->job.code : 0,
        .signal = step->job.end == JOB_SIGNALLED ? step->job.code : 0,
        .timed_out = step->job.end == JOB_TIMED_OUT,
        .excused = step->excused,
        .sought = step->sought,
    };
    /* Only a second failure names the case. A flaky one may not come, and its signature must not
     * depend on that. */
    if (step->cases && step->cases->count && (step->of_one_case || !run->probe->flaky))
        context.test_case = step->cases->items[0];
    return context;
}

static void add_step(Finding *finding, const Step *step, const char *reproducer) {
    finding->stage = step->stage == STAGE_COMMAND ? STAGE_RUN : step->stage;
    str_set(&finding->log, str_dup(step->log));
    str_set(&finding->reproduce, str_dup(reproducer));
    str_set(&finding->test, str_dup(step->test));
    str_set(&finding->run, str_dup(step->run));
    bool command = step->stage == STAGE_COMMAND; /* only its log knows what it built */
    if (!command)
        strlist_free(&finding->categories);
    if (step->target && !command)
        finding_add_target(finding, step->target);
    if (step->source) {
        strlist_free(&finding->sources);
        strlist_add(&finding->sources, step->source);
    }
    finding->vague = false;
}

static void add_lit_facts(Finding *finding, const LitFacts *facts) {
    str_set(&finding->lit, str_dup(facts->outcome));
    str_set(&finding->run_line, str_dup(facts->run_line));
    if (facts->advice)
        str_set(&finding->advice, str_dup(facts->advice));
}

/* The log itself loses the known secrets, since a later command that copies it may not know them.
 */
Findings probe_classify(Run *run, const Step *step) {
    LogContext context = context_of(run, step);
    Findings findings = {0};
    Error error = {0};
    if (!secrets_remove_from_file(run->secrets, step->log, &error) ||
        !classify_log(run->rules, step->log, &context, &findings, &error))
        error_set(EXIT_INCONCLUSIVE, run->error, "%s", error.message);
    return findings;
}

Findings probe_explain(Run *run, const Step *step) {
    Findings findings = probe_classify(run, step);
    Finding *root_cause = findings_first(&findings);
    char *reproducer = write_reproducer(run, step);
    vec_each_pointer (finding, &findings)
        add_step(finding, step, reproducer);
    if (root_cause && step->cases && !root_cause->cases.count)
        strlist_add_all(&root_cause->cases, step->cases);
    if (root_cause && step->of_one_case && step->cases &&
        !strstr(root_cause->message, step->cases->items[0]))
        str_set(&root_cause->message,
                str_format("%s: %s", step->cases->items[0], root_cause->message));
    if (root_cause && step->lit)
        add_lit_facts(root_cause, step->lit);
    free(reproducer);
    return findings;
}
