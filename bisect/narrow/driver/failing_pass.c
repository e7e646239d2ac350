#include "bisect/narrow/driver/failing_pass.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/commands.h"

/* The trace can be far longer than a job's log, so only its last line before the failure is kept.
 * The optimiser and the back end have a pass manager each, and word their lines differently. */
static const char LAST_PASS[] = "awk '/^Running pass: |Executing Pass /{last = $0; next}"
                                " /^(Running|Skipping|Invalidating|Clearing|\\[[0-9])/{next}"
                                " /error|ERROR|Assertion|PLEASE|Stack dump|UNREACHABLE/{exit}"
                                " END{print last}' >pass";

/* The options that turn the trace on. NULL for a tool that has none. */
static const char *trace_options(const ToolCall *call) {
    const char *name = path_name(call->words.items[0]);
    return strlist_has(&call->words, "-cc1") ? "-fdebug-pass-manager -mllvm -debug-pass=Executions"
           : str_starts(name, "llc")         ? "-debug-pass=Executions"
           : str_starts(name, "opt")         ? "-debug-pass-manager"
                                             : NULL;
}

static void set_if_unknown(char **member, const char *start, const char *ends) {
    if (start && !*member && strcspn(start, ends))
        *member = str_slice(start, strcspn(start, ends));
}

static const char *after(const char *line, const char *marker) {
    const char *found = strstr(line, marker);
    return found ? found + strlen(marker) : NULL;
}

/* "Executing Pass 'NAME' on Function 'f'...", or "Running pass: NAME on f (9 instructions)". */
static void read_line(Finding *finding, char *line) {
    if (strstr(line, "Executing Pass '")) {
        set_if_unknown(&finding->function, after(line, "' on Function '"), "'");
        char *end = strstr(line, "' on ");
        if (end)
            *end = '\0';
        set_if_unknown(&finding->pass, after(line, "Executing Pass '"), "\n");
    } else if (strstr(line, " on ")) {
        const char *unit = after(line, " on ");
        if (!word_starts_among(unit, "[ <") && !word_starts_among(unit, "Loop loop"))
            set_if_unknown(&finding->function, unit + (*unit == '('), " ,)\n");
        set_if_unknown(&finding->pass, after(line, "Running pass: "), " ");
    }
}

void failing_pass_name(Task *task, const Narrowing *narrowing, const ToolCall *call) {
    const char *options = trace_options(call);
    if (!options || (narrowing->finding->pass && narrowing->finding->function))
        return;
    Scratch scratch = scratch_new(narrowing->session);
    char *input = tool_call_input(call);
    str_set(&input, str_shell_word(input));
    char *setup = tool_call_setup(call, input);
    char *command = tool_call_command(call, narrowing, NULL, call->inputs.items[0]);
    char *script = str_format("%s%s %s 2>&1 | %s", setup, command, options, LAST_PASS);
    Attempt attempt =
        attempt_run(task, narrowing, &(AttemptSpec){script, .folder = scratch.folder});
    char *path = path_join(scratch.folder, "pass"), *line = file_contents(path, MEGABYTES(1));
    if (attempt.passed && line)
        read_line(narrowing->finding, line);
    attempt_free(&attempt);
    free(line);
    free(path);
    free(script);
    free(command);
    free(setup);
    free(input);
    scratch_free(&scratch);
}
