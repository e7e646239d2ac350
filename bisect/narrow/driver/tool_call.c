#include "bisect/narrow/driver/tool_call.h"

#include <stdio.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/commands.h"
#include "bisect/narrow/ptx/module.h"
#include "build/suites/cmake/single_steps.h"

static const char *suffix_of(const char *path) {
    return str_or(strrchr(path_name(path), '.'), "");
}

/* Drivers name files as they please: PTX may end in .s or .img, and bitcode in .o. */
static const char *name_by_contents(const char *path, InputKind *kind) {
    char head[4096] = {0};
    FILE *file = fopen(path, "rbe");
    bool read = file && fread(head, 1, sizeof head - 1, file) >= 4;
    if (file)
        fclose(file);
    bool bitcode = read && (!memcmp(head, "BC\xC0\xDE", 4) || !memcmp(head, "\xDE\xC0\x17\x0B", 4));
    *kind = ptx_is_module(head)                            ? INPUT_PTX
            : bitcode || str_ends(path, ".ll")             ? INPUT_LLVM
            : read && !memcmp(head, "\x03\x02\x23\x07", 4) ? INPUT_SPIRV
            : word_is_among(suffix_of(path), ".i .ii .c .cc .cpp .cxx .C .cu .hip .cl")
                ? INPUT_SOURCE
                : INPUT_OTHER;
    return *kind == INPUT_PTX     ? "device.ptx"
           : *kind == INPUT_SPIRV ? "input.spv"
           : *kind == INPUT_LLVM  ? bitcode ? "input.bc" : "input.ll"
                                  : NULL;
}

/* The path in a word that will not be there for a bundle's reader, or NULL. */
static const char *passing_path(const Narrowing *narrowing, const char *word) {
    const Suite *suite = narrowing->session->suite;
    const char *path = strchr(word, '/');
    return path && (path_below(path, suite->spec.work) || path_below(path, suite->spec.source) ||
                    path_below(path, single_step_folder(suite)))
               ? path
               : NULL;
}

static bool is_output(const StrList *command, size_t at) {
    return word_is_among(command->items[at - 1], "-o --output-file -output") ||
           word_starts_among(command->items[at], "-o= -output= --output-file=");
}

static const char *input_at(const Narrowing *narrowing, const StrList *command, size_t at) {
    const char *path = passing_path(narrowing, command->items[at]);
    return path && !is_output(command, at) && path_exists(path) && !path_is_folder(path) ? path
                                                                                         : NULL;
}

/* The largest input of the best kind, or NULL. */
static const char *main_input(const Narrowing *narrowing, const StrList *command, InputKind *kind) {
    const char *best = NULL;
    for (size_t at = 1; at < command->count; at++) {
        const char *path = input_at(narrowing, command, at);
        InputKind own = INPUT_OTHER;
        if (path)
            name_by_contents(path, &own);
        /* The only sources in a link are stubs that the driver writes. */
        if (own == INPUT_SOURCE && narrowing->finding->stage == STAGE_LINK)
            own = INPUT_OTHER;
        if (path &&
            (!best || own > *kind || (own == *kind && folder_size(path) > folder_size(best)))) {
            best = path;
            *kind = own;
        }
    }
    return best;
}

static const char *add_input(ToolCall *call, const Narrowing *narrowing, const char *path) {
    InputKind kind;
    const char *usual = name_by_contents(path, &kind);
    strlist_take(&call->inputs, call->inputs.count
                                    ? str_format("%zu-%s", call->inputs.count, path_name(path))
                                : usual ? str_dup(usual)
                                        : str_format("input%s", suffix_of(path)));
    const char *name = call->inputs.items[call->inputs.count - 1];
    char *copy = path_join(call->scratch.folder, name);
    file_copy(path, copy, narrowing->session->run->error);
    free(copy);
    return name;
}

static char *local_word(ToolCall *call, const Narrowing *narrowing, const StrList *command,
                        size_t at, const char *first) {
    const char *word = command->items[at], *path = at ? passing_path(narrowing, word) : NULL;
    if (!path)
        return str_dup(word);
    int option = (int)(path - word);
    if (is_output(command, at))
        return str_format("%.*soutput%s", option, word, suffix_of(path));
    const char *name = str_equal(path, first)             ? call->inputs.items[0]
                       : input_at(narrowing, command, at) ? add_input(call, narrowing, path)
                       : path_is_folder(path)             ? "."
                                                          : path_name(path);
    return str_format("%.*s%s", option, word, name);
}

static ToolCall *tool_call_new(const Narrowing *narrowing, const StrList *command,
                               const StrList *env) {
    ToolCall *call = mem_alloc(1, sizeof *call);
    call->scratch = scratch_new(narrowing->session);
    const char *first = main_input(narrowing, command, &call->kind);
    if (first)
        add_input(call, narrowing, first);
    for (size_t at = 0; at < command->count; at++)
        strlist_take(&call->words, local_word(call, narrowing, command, at, first));
    /* The program is named by its path, and ptxas needs nothing else that nvcc sets. */
    for (size_t at = 0; env && call->kind != INPUT_PTX && at < env->count; at++)
        if (!str_starts(env->items[at], "PATH="))
            strlist_add(&call->env, env->items[at]);
    return call;
}

bool tool_call_shows(Task *task, const Narrowing *narrowing, const ToolCall *call,
                     const char *path) {
    bool shows = false;
    for (unsigned left = narrowing_repeats(narrowing); left && !shows; left--) {
        Attempt attempt = tool_call_run(task, narrowing, call, &(ToolRun){.input = path});
        shows = str_equal(attempt_signature(&attempt), call->signature);
        attempt_free(&attempt);
    }
    return shows;
}

ToolCall *tool_call_proven(Task *task, const Narrowing *narrowing, const StrList *command,
                           const StrList *env, const char *signature) {
    ToolCall *call = tool_call_new(narrowing, command, env);
    call->signature = str_dup(signature);
    char *path = call->inputs.count ? tool_call_input(call) : NULL;
    if (!path || !tool_call_shows(task, narrowing, call, path)) {
        tool_call_free(call);
        call = NULL;
    }
    free(path);
    return call;
}

void tool_call_free(ToolCall *call) {
    if (!call)
        return;
    scratch_free(&call->scratch);
    strlist_free(&call->words);
    strlist_free(&call->env);
    strlist_free(&call->inputs);
    free(call->assembler);
    free(call->signature);
    free(call);
}

char *tool_call_input(const ToolCall *call) {
    return path_join(call->scratch.folder, call->inputs.items[0]);
}

/* The word, with `name` for the first input if it names that. */
static char *with_input(const ToolCall *call, const char *word, const char *name) {
    size_t length = strlen(word) - strlen(call->inputs.items[0]);
    bool names = str_ends(word, call->inputs.items[0]) && (!length || word[length - 1] == '=');
    return names ? str_format("%.*s%s", (int)length, word, name) : str_format("%s", word);
}

void tool_call_rename_input(ToolCall *call, const char *name) {
    vec_each (word, &call->words)
        str_set(word, with_input(call, *word, name));
    str_set(&call->inputs.items[0], str_dup(name));
}

char *tool_call_command(const ToolCall *call, const Narrowing *narrowing, const char *tool,
                        const char *input) {
    Text command = {0};
    if (call->assembler) {
        text_add_shell_word(&command, call->assembler);
        text_printf(&command, " %s -o assembled.bc && ", input);
        input = "assembled.bc";
    }
    char *limit = attempt_time_limit(narrowing), *path = str_shell_word(call->words.items[0]);
    text_printf(&command, "%s%s", limit, str_or(tool, path));
    for (size_t at = 1; at < call->words.count; at++) {
        char *word = with_input(call, call->words.items[at], input);
        text_add_char(&command, ' ');
        text_add_shell_word(&command, word);
        free(word);
    }
    free(path);
    free(limit);
    return text_take(&command);
}

char *tool_call_setup(const ToolCall *call, const char *input) {
    Text script = {0};
    for (size_t at = 0; at < call->inputs.count; at++) {
        char *path = path_join(call->scratch.folder, call->inputs.items[at]);
        str_set(&path, str_shell_word(path));
        text_printf(&script, "ln -s %s ", at ? path : input);
        text_add_shell_word(&script, call->inputs.items[at]);
        text_add_char(&script, '\n');
        free(path);
    }
    return text_take(&script);
}

Attempt tool_call_run(Task *task, const Narrowing *narrowing, const ToolCall *call,
                      const ToolRun *run) {
    Scratch scratch = scratch_new(narrowing->session);
    char *word = str_shell_word(run->input), *setup = tool_call_setup(call, word);
    char *command = tool_call_command(call, narrowing, NULL, call->inputs.items[0]);
    char *script = str_format("%s\n%s%s || exit", str_or(run->before, ""), setup, command);
    Attempt attempt = attempt_run(
        task, narrowing, &(AttemptSpec){script, scratch.folder, &call->env, .log = run->log});
    free(script);
    free(command);
    free(setup);
    free(word);
    scratch_free(&scratch);
    return attempt;
}
