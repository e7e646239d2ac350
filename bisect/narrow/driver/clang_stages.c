/* The shortest command is tried first: llc or opt, which LLVM's developers ask for; then clang with
 * only the target's flags; and then clang with all flags that still mean something. */
#include "bisect/narrow/driver/clang_stages.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/commands.h"

static const char ACTIONS[] = "-S -emit-obj -emit-llvm -emit-llvm-bc";

typedef enum { ALL_FLAGS, WITHOUT_PREPROCESSOR, TARGET_FLAGS } FlagChoice;

typedef struct {
    const Narrowing *narrowing;
    const StrList *job; /* it ends with -x LANGUAGE INPUT */
    const char *signature, *folder;
    const char *action, *level;
    char *output;
} Stages;

static bool is_kept(const char *flag, const char *value, FlagChoice choice) {
    if (word_is_among(flag, ACTIONS) || word_is_among(flag, "-o -emit-llvm-uselists"))
        return false;
    if (choice == TARGET_FLAGS)
        return word_is_among(flag, "-cc1 -triple -target-cpu -target-feature -target-abi") ||
               str_starts(flag, "-O");
    return choice == ALL_FLAGS ||
           !(strchr(flag, '/') || (value && strchr(value, '/')) ||
             word_starts_among(flag, "-D -U -I -W -include -main-file-name -cuid="));
}

/* The job with other flags, another action and other files. */
static StrList variant(const Stages *stages, FlagChoice choice, const char *action,
                       const char *language, const char *input, const char *output) {
    const StrList *job = stages->job;
    StrList words = {0};
    strlist_add(&words, job->items[0]);
    for (size_t at = 1; at + 3 < job->count; at++) {
        const char *flag = job->items[at], *value = job->items[at + 1];
        if (*value == '-' && !word_is_among(flag, "-mllvm -target-feature -aux-target-feature"))
            value = NULL;
        at += value != NULL;
        if (is_kept(flag, value, choice))
            strlist_add_words(&words, flag, value, NULL);
    }
    strlist_add_shell_words(&words, action);
    strlist_add_words(&words, "-o", output, "-x", language, input, NULL);
    return words;
}

/* Both take ownership of the words. */
static bool passes(Task *task, const Stages *stages, StrList words) {
    bool passed = attempt_words_pass(task, stages->narrowing, &words, stages->folder);
    strlist_free(&words);
    return passed;
}

static ToolCall *proven(Task *task, const Stages *stages, StrList words) {
    ToolCall *call =
        path_is_program(words.items[0])
            ? tool_call_proven(task, stages->narrowing, &words, NULL, stages->signature)
            : NULL;
    strlist_free(&words);
    return call;
}

/* llc or opt, from clang's own folder. */
static StrList llvm_tool(const Stages *stages, const char *name, const char *input) {
    char *clang = path_absolute(stages->job->items[0]), *folder = path_folder(clang);
    StrList words = {0}, features = {0};
    strlist_take(&words, path_join(folder, name));
    strlist_add(&words, word_is_among(stages->level, "-O0 -O1 -O3") ? stages->level : "-O2");
    const char *processor = command_value(stages->job, "-target-cpu");
    if (processor)
        strlist_take(&words, str_format("-mcpu=%s", processor));
    for (size_t at = 1; at < stages->job->count; at++)
        if (str_equal(stages->job->items[at - 1], "-target-feature"))
            strlist_add(&features, stages->job->items[at]);
    char *attributes = strlist_join(&features, ",");
    if (features.count)
        strlist_take(&words, str_format("-mattr=%s", attributes));
    if (str_equal(name, "llc") && str_equal(stages->action, "-emit-obj"))
        strlist_add(&words, "-filetype=obj");
    strlist_add_words(&words, input, "-o", stages->output, NULL);
    free(attributes);
    strlist_free(&features);
    free(folder);
    free(clang);
    return words;
}

static ToolCall *try_ir(Task *task, const Stages *stages, const char *tool, const char *action,
                        const char *input) {
    ToolCall *call = proven(task, stages, llvm_tool(stages, tool, input));
    for (FlagChoice choice = TARGET_FLAGS; !call && choice > ALL_FLAGS; choice--)
        call = proven(task, stages, variant(stages, choice, action, "ir", input, stages->output));
    return call;
}

static ToolCall *try_after_front_end(Task *task, const Stages *stages, const char *unoptimised) {
    char *optimised = path_join(stages->folder, "optimised.ll");
    char *back_end = str_format("%s -disable-llvm-passes", stages->action);
    ToolCall *call =
        passes(task, stages,
               variant(stages, WITHOUT_PREPROCESSOR, "-emit-llvm", "ir", unoptimised, optimised))
            ? try_ir(task, stages, "llc", back_end, optimised)
            : NULL;
    free(back_end);
    free(optimised);
    return call ? call : try_ir(task, stages, "opt", stages->action, unoptimised);
}

static ToolCall *try_front_end(Task *task, const Stages *stages, const char *language,
                               const char *source) {
    char *preprocessed = path_join(stages->folder, "preprocessed.ii");
    ToolCall *call =
        passes(task, stages, variant(stages, ALL_FLAGS, "-E", language, source, preprocessed))
            ? proven(task, stages,
                     variant(stages, WITHOUT_PREPROCESSOR, stages->action, language, preprocessed,
                             stages->output))
            : NULL;
    free(preprocessed);
    return call;
}

ToolCall *clang_failing_stage(Task *task, const Narrowing *narrowing, const StrList *job,
                              const char *signature, const char *folder) {
    if (job->count < 5 || !str_equal(job->items[job->count - 3], "-x"))
        return NULL;
    Stages stages = {
        narrowing, job, signature, folder, "-fsyntax-only", "-O0", path_join(folder, "output")};
    vec_each (word, job) {
        stages.action = word_is_among(*word, ACTIONS) ? *word : stages.action;
        stages.level = str_starts(*word, "-O") ? *word : stages.level;
    }
    const char *language = job->items[job->count - 2], *input = job->items[job->count - 1];
    char *unoptimised = path_join(folder, "unoptimised.ll");
    ToolCall *call = passes(task, &stages,
                            variant(&stages, ALL_FLAGS, "-emit-llvm -disable-llvm-passes", language,
                                    input, unoptimised))
                         ? try_after_front_end(task, &stages, unoptimised)
                         : NULL;
    if (!call)
        call = str_equal(language, "ir") ? tool_call_proven(task, narrowing, job, NULL, signature)
                                         : try_front_end(task, &stages, language, input);
    free(unoptimised);
    free(stages.output);
    return call;
}
