#include "bisect/narrow/compile_line.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/commands.h"
#include "build/suites/cmake/single_steps.h"

static bool is_source(const char *word, const char *source, const char *folder) {
    char *path = path_join(folder, word);
    bool same = str_equal(path, source);
    free(path);
    return same;
}

/* How many words the flag at `at` takes up. What does not start with a dash is an argument. */
static size_t flag_length(const StrList *words, size_t at, const char *source, const char *folder) {
    const char *flag = words->items[at];
    bool passes_on =
        (str_starts(flag, "-X") && !strchr(flag, '=')) || word_is_among(flag, "-mllvm -o");
    size_t end = at + 1 + (passes_on && at + 1 < words->count);
    if (str_equal(flag, "-Xclang") && end + 1 < words->count &&
        str_equal(words->items[end], flag) && *words->items[end + 1] != '-')
        end += 2;
    while (end < words->count && *words->items[end] != '-' &&
           !is_source(words->items[end], source, folder))
        end++;
    return end - at;
}

static void take_apart(CompileLine *line, const StrList *words, const char *folder) {
    size_t at = 0;
    while (at < words->count && *words->items[at] != '-')
        strlist_add(&line->compiler, words->items[at++]);
    bool compiles = false;
    for (size_t length; at < words->count; at += length) {
        bool input = is_source(words->items[at], line->source, folder);
        compiles |= input;
        length = input ? 1 : flag_length(words, at, line->source, folder);
        if (!input && !word_is_among(words->items[at], "-c -o"))
            strlist_take(&line->flags,
                         strlist_command(&(StrList){words->items + at, length, length}));
    }
    if (!compiles || strlist_has(words, "--"))
        strlist_free(&line->compiler);
}

CompileLine compile_line_of(const Suite *suite, const char *object) {
    CompileLine line = {.source = single_step_source(suite, object)};
    if (!line.source)
        return line;
    char *script = single_step_script(suite, object);
    Commands commands = commands_parse(script, single_step_folder(suite));
    if (commands.count == 1)
        take_apart(&line, &commands.items[0], single_step_folder(suite));
    commands_free(&commands);
    free(script);
    return line;
}

void compile_line_free(CompileLine *line) {
    strlist_free(&line->compiler);
    strlist_free(&line->flags);
    str_set(&line->source, NULL);
}

StrList compile_line_words(const CompileLine *line, const StrList *flags, const char *action,
                           const char *source, const char *output) {
    StrList words = {0};
    strlist_add_all(&words, &line->compiler);
    vec_each (flag, flags)
        strlist_add_shell_words(&words, *flag);
    strlist_add_shell_words(&words, action);
    strlist_add_words(&words, source, "-o", output, NULL);
    return words;
}

bool compile_line_is_nvcc(const CompileLine *line) {
    return line->compiler.count && str_starts(path_name(line->compiler.items[0]), "nvcc");
}
