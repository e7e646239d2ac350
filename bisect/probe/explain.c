/* From a failed step to its findings, each with its log and a script that repeats it. */

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/probe/probe.h"
#include "build/process/environment.h"

static void add_command(Text *script, const Run *run, const Step *step) {
    bool building = step->stage == STAGE_COMPILE || step->stage == STAGE_LINK;
    double limit = building ? run->options->step_timeout : run->options->test_timeout;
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
    if (step->cases && step->cases->count && !run->options->flaky)
        context.test_case = step->cases->items[0];
    return context;
}

/* Two bare crashes are not one failure just because neither said anything. */
static void sharpen_signature(cJSON *finding, const Step *step) {
    if (!json_flag(finding, "vague") || !step->target)
        return;
    json_set_text(finding, "cause", json_text(finding, "signature"));
    char *signature =
        str_format("%s in %s", json_text_or(finding, "signature", ""), path_name(step->target));
    json_set_text(finding, "signature", signature);
    free(signature);
}

static void add_step(cJSON *finding, const Step *step, const char *reproducer) {
    json_set_text(finding, "stage", stage_name(step->stage));
    json_set_text(finding, "log", step->log);
    json_set_text(finding, "reproduce", reproducer);
    if (step->stage == STAGE_COMMAND) { /* only its log knows what it built */
        json_array_at(finding, "categories");
    } else {
        json_set_text(finding, "target", step->target);
        json_set(finding, "categories", json_array());
    }
    if (step->source)
        json_push_text(json_set(finding, "sources", json_array()), step->source);
    json_array_at(finding, "sources");
    json_array_at(finding, "cases");
    sharpen_signature(finding, step);
    cJSON_DeleteItemFromObjectCaseSensitive(finding, "vague");
}

cJSON *probe_classify(Run *run, const Step *step) {
    LogContext context = context_of(run, step);
    Error error = {0};
    cJSON *findings = classify_log(run->rules, step->log, &context, &error);
    if (findings)
        return findings;
    error_set(EXIT_INCONCLUSIVE, run->error, "%s", error.message);
    return json_array();
}

cJSON *probe_explain(Run *run, const Step *step) {
    cJSON *findings = probe_classify(run, step), *first = json_first(findings);
    char *reproducer = write_reproducer(run, step);
    json_each (finding, findings)
        add_step(finding, step, reproducer);
    if (first && step->cases && step->cases->count && !json_first(json_get(first, "cases")))
        json_set_strings(first, "cases", step->cases);
    json_each (fact, first ? step->facts : NULL)
        json_set(first, fact->string, json_copy(fact));
    free(reproducer);
    return findings;
}
