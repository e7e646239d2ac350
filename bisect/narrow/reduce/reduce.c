#include "bisect/narrow/reduce/reduce.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/reduce/interesting.h"
#include "bisect/narrow/reduce/llvm_tools.h"
#include "bisect/narrow/reduce/ptx_search.h"
#include "build/process/environment.h"

enum { QUOTED_BYTES = 400 };

/* A program of another project. It starts in a folder that holds the input and the script `test`.
 */
typedef struct {
    StrList words;      /* empty if it is not installed */
    const char *output; /* the file that it leaves there */
    char *name, *package;
} Reducer;

static Reducer reducer_on_path(const Narrowing *narrowing, const char *name, const char *package) {
    Reducer reducer = {.name = str_dup(name), .package = str_dup(package)};
    char *path =
        path_find_program(name, environment_get(&narrowing->session->suite->spec.env, "PATH"));
    if (path)
        strlist_take(&reducer.words, path);
    return reducer;
}

static bool bitcode_to_text(Task *task, const Narrowing *narrowing, ToolCall *call,
                            unsigned version) {
    char *disassembler = llvm_tool_find(task, narrowing, call, "llvm-dis", version);
    StrList words = {0};
    strlist_add_words(&words, disassembler, call->inputs.items[0], "-o", "input.ll", NULL);
    bool made = disassembler && attempt_words_pass(task, narrowing, &words, call->scratch.folder);
    if (made) {
        tool_call_rename_input(call, "input.ll");
        char *path = tool_call_input(call);
        if (!tool_call_shows(task, narrowing, call, path))
            call->assembler = llvm_tool_find(task, narrowing, call, "llvm-as", version);
        free(path);
    }
    strlist_free(&words);
    free(disassembler);
    return made;
}

static Reducer llvm_reducer(Task *task, const Narrowing *narrowing, ToolCall *call) {
    unsigned version = llvm_version_of(task, call);
    Reducer reducer = {.output = "reduced.ll",
                       .name = str_format("llvm-reduce of LLVM %u", version),
                       .package = str_format("llvm-%u", version)};
    char *path = llvm_tool_find(task, narrowing, call, "llvm-reduce", version);
    if (path && (str_ends(call->inputs.items[0], ".ll") ||
                 bitcode_to_text(task, narrowing, call, version))) {
        strlist_add_words(&reducer.words, path, "--test=./test", "--max-pass-iterations=5",
                          call->inputs.items[0], NULL);
        strlist_take(&reducer.words, str_format("-j=%zu", narrowing_slots(task, narrowing)));
    }
    free(path);
    return reducer;
}

static Reducer reducer_for(Task *task, const Narrowing *narrowing, ToolCall *call) {
    if (call->kind == INPUT_LLVM)
        return llvm_reducer(task, narrowing, call);
    const char *input = call->inputs.items[0];
    bool spirv = call->kind == INPUT_SPIRV;
    Reducer reducer = spirv ? reducer_on_path(narrowing, "spirv-reduce", "spirv-tools")
                            : reducer_on_path(narrowing, "cvise", "cvise");
    reducer.output = spirv ? "reduced.spv" : input;
    char *slots = str_format("%zu", narrowing_slots(task, narrowing));
    if (reducer.words.count && spirv)
        strlist_add_words(&reducer.words, input, "-o", reducer.output, "--", "./test", NULL);
    else if (reducer.words.count)
        strlist_add_words(&reducer.words, "--tidy", "--no-timing", "--skip-key-off", "--n", slots,
                          "./test", input, NULL);
    free(slots);
    return reducer;
}

static void report_failure(const Narrowing *narrowing, const Reducer *reducer, const char *log) {
    char *said = file_contents(log, MEGABYTES(64));
    const char *end = said ? str_trim(said) : "";
    result_set_inconclusive(narrowing->session->result, "%s did not finish: %s", reducer->name,
                            end + (strlen(end) > QUOTED_BYTES ? strlen(end) - QUOTED_BYTES : 0));
    free(said);
}

static bool run_in(Task *task, const Narrowing *narrowing, const ToolCall *call,
                   const Reducer *reducer, const char *folder) {
    char *script = strlist_command(&reducer->words), *log = path_join(folder, "log");
    Attempt attempt =
        attempt_run(task, narrowing,
                    &(AttemptSpec){script, folder, &call->env,
                                   .slots = narrowing_slots(task, narrowing), .log = log});
    if (!attempt.passed && !run_halted(task, narrowing->session->run))
        report_failure(narrowing, reducer, log);
    attempt_free(&attempt);
    free(log);
    free(script);
    return attempt.passed;
}

static bool run_reducer(Task *task, const Narrowing *narrowing, const ToolCall *call,
                        const Reducer *reducer, const char *path) {
    Error *error = narrowing->session->run->error;
    Scratch scratch = scratch_new(narrowing->session);
    char *input = tool_call_input(call), *copy = path_join(scratch.folder, call->inputs.items[0]);
    char *test = path_join(scratch.folder, "test"), *best = path_join(scratch.folder, "best");
    char *output = path_join(scratch.folder, reducer->output);
    bool started = file_copy(input, copy, error) && file_copy(input, best, error) &&
                   interesting_write(task, narrowing, call, test, best);
    bool finished = started && run_in(task, narrowing, call, reducer, scratch.folder);
    bool smaller = started && (finished || folder_size(best) < folder_size(input));
    bool written =
        smaller && file_copy(finished && path_exists(output) ? output : best, path, error);
    free(output);
    free(best);
    free(test);
    free(copy);
    free(input);
    scratch_free(&scratch);
    return written;
}

static bool reduce_with_program(Task *task, const Narrowing *narrowing, ToolCall *call,
                                const char *path) {
    Reducer reducer = reducer_for(task, narrowing, call);
    if (!reducer.words.count && !run_halted(task, narrowing->session->run))
        result_set_inconclusive(narrowing->session->result,
                                "--reduce needs %s on PATH (Debian: %s); the bundle is not reduced",
                                reducer.name, reducer.package);
    bool written = reducer.words.count && run_reducer(task, narrowing, call, &reducer, path);
    strlist_free(&reducer.words);
    free(reducer.package);
    free(reducer.name);
    return written;
}

char *reduce_input(Task *task, Narrowing *narrowing, ToolCall *call, const char *folder) {
    const char *suffix = call->kind == INPUT_LLVM ? ".ll" : strrchr(call->inputs.items[0], '.');
    char *name = str_format("reduced%s", suffix), *path = path_join(folder, name);
    bool written = call->kind == INPUT_PTX ? ptx_reduce(task, narrowing, call, path)
                                           : reduce_with_program(task, narrowing, call, path);
    if (!written && !run_halted(task, narrowing->session->run))
        result_set_inconclusive(narrowing->session->result, "%s could not be reduced",
                                call->inputs.items[0]);
    if (!written)
        str_set(&name, NULL);
    free(path);
    return name;
}
