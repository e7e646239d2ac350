/* The script asks `ctsbisect classify` for the signature, so that the reduction cannot slip to
 * another failure. */
#include "bisect/narrow/reduce/interesting.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/str.h"

#define SCRIPT                                                                                     \
    "#!/bin/sh\n"                                                                                  \
    "candidate=${1:-%s} best=%s work=$TMPDIR/test-$$\n"                                            \
    "case $candidate in /*) ;; *) candidate=$PWD/$candidate ;; esac\n"                             \
    "mkdir \"$work\" && cd \"$work\" || exit\n"                                                    \
    "trap 'rm -rf \"$work\"' EXIT\n"                                                               \
    "export TMPDIR=\"$work\"\n"                                                                    \
    "%s\n"                                                                                         \
    "%s"                                                                                           \
    "timeout -s KILL %.0f sh -c %s >log 2>&1\n"                                                    \
    "[ $? = %d ] || exit 1\n"                                                                      \
    "%s"                                                                                           \
    "[ \"$(wc -c <\"$candidate\")\" -ge \"$(wc -c <\"$best\")\" ] ||\n"                            \
    "    { cp \"$candidate\" smaller && mv smaller \"$best\"; }\n"

static const char NO_SYMBOLS[] = "LLVM_DISABLE_SYMBOLIZATION";

/* What `classify` will print as the signature, knowing only the log. NULL for a silent failure. */
static char *signature_in_json(const Narrowing *narrowing, const char *log) {
    Findings findings = {0};
    classify_log(narrowing->session->run->rules, log,
                 &(LogContext){.kind = LOG_PASTED, .secrets = narrowing->session->run->secrets},
                 &findings, &(Error){0});
    cJSON *first = findings.count ? struct_to_json(&FINDING_TYPE, findings.items[0]) : NULL;
    const cJSON *signature = json_get(first, "signature");
    char *spelt = signature ? json_line(signature) : NULL;
    if (spelt)
        spelt[strlen(spelt) - 1] = '\0';
    cJSON_Delete(first);
    findings_free(&findings);
    return spelt;
}

/* Only the root cause counts, so a crash that follows errors in the candidate does not. */
static char *signature_check(const Narrowing *narrowing, const char *log) {
    char *signature = signature_in_json(narrowing, log);
    if (!signature)
        return str_format("%s", "");
    StrList words = {0};
    strlist_take(&words, path_absolute("/proc/self/exe"));
    strlist_add_words(&words, "classify", "log", "--json", "-", NULL);
    vec_each (rules, &narrowing->session->run->settings->rules) {
        strlist_add(&words, "--rules");
        strlist_take(&words, path_absolute(*rules));
    }
    char *classify = strlist_command(&words), *sought = str_shell_word(signature);
    char *check = str_format(
        "case $(%s | grep -m1 '\"signature\":') in *%s*) ;; *) exit 1 ;; esac\n", classify, sought);
    free(sought);
    free(classify);
    strlist_free(&words);
    free(signature);
    return check;
}

/* Looking up the symbols of a stack dump takes far longer than a small input does. That is turned
 * off unless the signature needs them. Returns the sh command that says which. */
static char *observe(Task *task, const Narrowing *narrowing, const ToolCall *call, const char *log,
                     JobResult *job) {
    char *input = tool_call_input(call);
    char *setting = str_format("export %s=1", NO_SYMBOLS);
    Attempt attempt = tool_call_run(task, narrowing, call, &(ToolRun){input, setting, log});
    if (!str_equal(attempt_signature(&attempt), call->signature)) {
        attempt_free(&attempt);
        str_set(&setting, str_format("unset %s", NO_SYMBOLS)); /* llvm-reduce sets it */
        attempt = tool_call_run(task, narrowing, call, &(ToolRun){input, setting, log});
    }
    *job = attempt.job;
    attempt_free(&attempt);
    free(input);
    return setting;
}

bool interesting_write(Task *task, const Narrowing *narrowing, const ToolCall *call,
                       const char *path, const char *best) {
    JobResult job;
    char *log = str_format("%s.log", path), *symbols = observe(task, narrowing, call, log, &job);
    char *check = signature_check(narrowing, log), *setup = tool_call_setup(call, "\"$candidate\"");
    char *command = tool_call_command(call, narrowing, NULL, call->inputs.items[0]);
    str_set(&command, str_format("%s || exit", command));
    str_set(&command, str_shell_word(command));
    char *best_word = str_shell_word(best);
    /* A candidate can send the tool into a loop. */
    double limit = 30 + 10 * job.seconds;
    char *script = str_format(SCRIPT, call->inputs.items[0], best_word, symbols, setup, limit,
                              command, job.code, check);
    bool written = job.end == JOB_EXITED && job.code &&
                   file_replace_script(path, script, narrowing->session->run->error);
    free(script);
    free(best_word);
    free(command);
    free(setup);
    free(check);
    free(symbols);
    free(log);
    return written;
}
