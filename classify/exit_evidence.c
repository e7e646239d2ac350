/* Turns a signal, an exit status or a time limit into evidence, as if a rule had matched it. */
#include "classify/exit_evidence.h"

#include <signal.h>
#include <stdio.h>

#include "base/str.h"

/* A signal outranks a driver's "command failed", but no built-in cause. */
enum { SIGNAL_PRIORITY = 29 };
enum { CANNOT_RUN = 126, NOT_FOUND = 127, SHELL_SIGNAL = 128 };

/* A test's exit status may count its failed assertions, so only a shell's stands for a signal. */
static int signal_of(const LogContext *context) {
    if (context->signal || context->kind == LOG_TEST)
        return context->signal;
    int number = context->status - SHELL_SIGNAL;
    bool fatal = number == SIGILL || number == SIGTRAP || number == SIGABRT || number == SIGBUS ||
                 number == SIGFPE || number == SIGSEGV || number == SIGKILL;
    return fatal ? number : 0;
}

static Evidence conclude(ExitRule *exit_rule, const char *class, const char *signature,
                         char *message) {
    snprintf(exit_rule->signature, sizeof exit_rule->signature, "%s", signature ? signature : "");
    exit_rule->rule = (Rule){.name = "exit",
                             .class = class_find(class),
                             .role = ROLE_SYMPTOM,
                             .priority = signature ? SIGNAL_PRIORITY : -1,
                             .signature = signature ? exit_rule->signature : NULL};
    return (Evidence){.rule = &exit_rule->rule,
                      .message = message,
                      .count = 1,
                      .priority = exit_rule->rule.priority};
}

static Evidence signalled(ExitRule *exit_rule, int number, bool building) {
    const char *abbreviation = sigabbrev_np(number);
    char name[sizeof exit_rule->signature];
    snprintf(name, sizeof name, "SIG%s", abbreviation ? abbreviation : "NAL");
    const char *class = number == SIGXCPU               ? "timeout"
                        : number == SIGXFSZ             ? "disk-full"
                        : building && number == SIGKILL ? "out-of-memory"
                                                        : "test-crash";
    return conclude(exit_rule, class, name,
                    str_format("killed by %s (%s)", name, strsignal(number)));
}

Evidence exit_evidence(ExitRule *exit_rule, const LogContext *context) {
    bool building = context->kind == LOG_EDGE;
    if (context->timed_out)
        return conclude(exit_rule, "timeout", "time limit", str_dup("stopped at the time limit"));
    if (signal_of(context))
        return signalled(exit_rule, signal_of(context), building);
    if (building && (context->status == CANNOT_RUN || context->status == NOT_FOUND))
        return conclude(exit_rule, "infrastructure", "command not found",
                        str_format("the command could not be run (status %d)", context->status));
    Evidence evidence =
        conclude(exit_rule, context->kind == LOG_TEST ? "test-failure" : "unknown", NULL,
                 context->status ? str_format("failed with exit status %d", context->status)
                                 : str_dup("failed without a message"));
    evidence.key = str_dup(evidence.message); /* the status is all that tells it from others */
    return evidence;
}
