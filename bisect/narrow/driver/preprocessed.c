#include "bisect/narrow/driver/preprocessed.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/commands.h"
#include "build/suites/cmake/single_steps.h"

typedef struct {
    const char *action; /* NULL takes the source as it is */
    bool keeps_macros;
    bool as_preprocessed; /* by its suffix, which offloading drivers need to find both halves */
} Method;

/* A crash in the preprocessor, and a source that differs by device, take the later ones. */
static const Method METHODS[] = {{"-E -P", false, false},
                                 {"-E", false, true},
                                 {"-E -frewrite-includes", true, false},
                                 {NULL, true, false}};

/* Warnings go too, unless the failure needs them: the system's headers no longer count as such. */
static StrList flags_left(const Narrowing *narrowing, const Method *method) {
    StrList flags = {0};
    vec_each_pointer (flag, &narrowing->line.flags) {
        const char *bare = flag + (*flag == '\'');
        bool spent = word_starts_among(bare, "-I -isystem -iquote -idirafter -include") ||
                     (!method->keeps_macros && word_starts_among(bare, "-D -U")) ||
                     (word_starts_among(bare, "-Wall -Wextra -Werror -pedantic") &&
                      !strlist_has(&narrowing->finding->narrow.flags, flag));
        if (!spent)
            strlist_add(&flags, flag);
    }
    return flags;
}

static StrList absolute_words(const Narrowing *narrowing, const StrList *flags, const char *action,
                              const char *source, const char *output) {
    StrList words = compile_line_words(&narrowing->line, flags, action, source, output);
    command_make_absolute(&words, single_step_folder(narrowing->session->suite));
    return words;
}

static bool write_source(Task *task, const Narrowing *narrowing, const Method *method,
                         const char *path, const char *folder) {
    const CompileLine *line = &narrowing->line;
    if (!method->action)
        return file_copy(line->source, path, narrowing->session->run->error);
    StrList words = absolute_words(narrowing, &line->flags, method->action, line->source, path);
    bool written = attempt_words_pass(task, narrowing, &words, folder) && path_exists(path);
    strlist_free(&words);
    return written;
}

/* A vague failure is compared by its cause, since only a probe adds the target to that. */
static const char *bare_signature(const Finding *finding) {
    return str_or(finding->cause, finding->signature);
}

static ToolCall *try_method(Task *task, const Narrowing *narrowing, const Method *method) {
    Scratch scratch = scratch_new(narrowing->session);
    const char *suffix = str_or(strrchr(path_name(narrowing->line.source), '.'), "");
    if (method->as_preprocessed)
        suffix = str_equal(suffix, ".c") ? ".i" : ".ii";
    char *path = str_format("%s/source%s", scratch.folder, suffix);
    char *output = path_join(scratch.folder, "source.o");
    StrList flags = flags_left(narrowing, method);
    StrList words = absolute_words(narrowing, &flags, "-c", path, output);
    ToolCall *call =
        write_source(task, narrowing, method, path, scratch.folder)
            ? tool_call_proven(task, narrowing, &words, NULL, bare_signature(narrowing->finding))
            : NULL;
    strlist_free(&words);
    strlist_free(&flags);
    free(output);
    free(path);
    scratch_free(&scratch);
    return call;
}

ToolCall *preprocessed_call(Task *task, const Narrowing *narrowing) {
    ToolCall *call = NULL;
    for (size_t at = 0; !call && narrowing->line.compiler.count && at < COUNT_OF(METHODS); at++)
        call = try_method(task, narrowing, &METHODS[at]);
    return call;
}
