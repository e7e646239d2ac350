#include "classify/job_log.h"

#include <signal.h>

#include "base/str.h"

/* What timeout(1) exits with, and what a shell adds to the number of a signal. */
enum { TIMED_OUT = 124, SHELL_SIGNAL = 128 };

void job_log_init(JobLog *log, Matcher *matcher, const LogContext *context) {
    *log = (JobLog){0};
    sections_init(&log->job, matcher, context);
}

Sections *job_log_sections(JobLog *log) {
    return log->path ? &log->program : &log->job;
}

/* NULL if the name shows none, or if the caller knows the categories better. */
static char *category_of(const JobLog *log, const char *path) {
    if (log->job.context->plain_project && !strchr(path, '/'))
        return str_dup(path);
    return log->job.context->kind == LOG_PASTED
               ? term_capture(log->job.matcher, "program_category", "category", span_of(path))
               : NULL;
}

/* Catch2 may exit with the number of failed assertions, which can look like any of the others. */
static void set_ending(JobLog *log, long status) {
    LogContext *context = &log->program_context;
    bool counted = status == log->failed_assertions;
    context->kind = LOG_TEST;
    context->timed_out = !counted && status == TIMED_OUT;
    if (!counted && status > SHELL_SIGNAL && status < SHELL_SIGNAL + SIGRTMIN)
        context->signal = (int)status - SHELL_SIGNAL;
    else if (status < 0 && status > -SIGRTMIN)
        context->signal = (int)-status;
    else
        context->status = (int)status;
}

static void attribute(const JobLog *log, Finding *finding, const Evidence *ending) {
    char *category = category_of(log, log->path);
    if (category) {
        strlist_free(&finding->categories);
        strlist_take(&finding->categories, category);
    }
    finding_add_target(finding, log->path);
    if (!finding->stage)
        finding->stage = STAGE_RUN;
    if (!finding->line && ending)
        finding->line = ending->line;
}

/* `ending` is NULL where no line ends the program. The line that began it may then have been a mere
 * mention of its name, unless a test framework was seen to start. */
static void end_program(JobLog *log, const Evidence *ending) {
    if (!log->path)
        return;
    const char *status = ending ? captures_get(&ending->captures, "status") : NULL;
    bool passed = str_equal(status, "0"), certain = ending || log->program.saw_framework;
    log->program_context.kind = LOG_PASTED;
    if (status && !passed)
        set_ending(log, strtol(status, NULL, 10));
    Findings findings = sections_finish(&log->program);
    vec_each_pointer (finding, &findings) {
        if (passed) {
            finding_free(finding);
            continue;
        }
        if (certain && (status || finding->stage == STAGE_RUN))
            attribute(log, finding, ending);
        sections_adopt(&log->job, finding, status || !log->program.only_symptoms);
    }
    vec_free(&findings);
    str_set(&log->path, NULL);
}

static void begin_program(JobLog *log, const char *path) {
    end_program(log, NULL);
    sections_break(&log->job);
    const LogContext *job = log->job.context;
    log->path = str_dup(path);
    log->failed_assertions = 0;
    log->program_context = (LogContext){.kind = job->kind,
                                        .sought = job->sought,
                                        .explain = job->explain,
                                        .categories = job->categories};
    sections_init(&log->program, log->job.matcher, &log->program_context);
}

/* A summary may repeat each program's status after all of their output. */
static bool was_reported(const JobLog *log, const char *path) {
    char *category = category_of(log, path);
    bool reported = category ? finding_set_has_category(&log->job.findings, category)
                             : log->job.findings.groups.count > 0;
    free(category);
    return reported;
}

static void note_category(const JobLog *log, const char *path) {
    char *category = path && log->job.context->categories ? category_of(log, path) : NULL;
    StrList *seen = log->job.context->categories;
    if (category && seen->count < MOST_FAILED_CATEGORIES)
        strlist_add(seen, category);
    free(category);
}

void job_log_enter(JobLog *log, const Evidence *evidence) {
    LogKind kind = log->job.context->kind;
    if (kind != LOG_PASTED && kind != LOG_COMMAND)
        return;
    Frame frame = evidence->rule->frame;
    const char *path = captures_get(&evidence->captures, "program");
    const char *failed = captures_get(&evidence->captures, "failed_assertions");
    bool test_passed = frame == FRAME_PASSED || frame == FRAME_TEST_END;
    note_category(log, test_passed ? captures_get(&evidence->captures, "case") : path);
    if (failed)
        log->failed_assertions = strtol(failed, NULL, 10);
    if (path && (frame == FRAME_PROGRAM ||
                 (frame == FRAME_PROGRAM_END && !log->path && !was_reported(log, path))))
        begin_program(log, path);
    if (frame == FRAME_PROGRAM_END)
        end_program(log, evidence);
}

Findings job_log_finish(JobLog *log) {
    end_program(log, NULL);
    return sections_finish(&log->job);
}
