/* Turns a link of the build into one over other objects that writes nothing in the build, by
 * giving other values to the variables that CMake's link rules use. */
#include "base/path.h"
#include "base/str.h"
#include "build/ninja/model.h"

/* Linker options that name a file to write; CMake 3.27 and later add the first themselves. */
static const struct {
    const char *option, *suffix;
} SIDE_FILES[] = {{"--dependency-file", ".d"}, {"-Map", ".map"}, {"--Map", ".map"}};

typedef struct {
    const char *output;
    const char *origin;  /* the folder of the build's own program */
    const char *awaited; /* the suffix, when the linker's next argument is such a file */
} Redirection;

/* The linker's argument with its file moved beside the output, or with its run path pointing where
 * it did before the program moved. NULL if it needs no change. */
static char *redirect_argument(Redirection *state, const char *argument) {
    const char *awaited = state->awaited;
    state->awaited = NULL;
    if (awaited)
        return str_format("%s%s", state->output, awaited);
    if (strstr(argument, "$ORIGIN") || strstr(argument, "${ORIGIN}")) {
        char *paths = str_replace(argument, "${ORIGIN}", "$ORIGIN");
        str_set(&paths, str_replace(paths, "$ORIGIN", state->origin));
        return paths;
    }
    for (size_t i = 0; i < COUNT_OF(SIDE_FILES); i++) {
        const char *option = SIDE_FILES[i].option, *suffix = SIDE_FILES[i].suffix;
        if (str_equal(argument, option))
            state->awaited = suffix;
        else if (str_starts(argument, option) && argument[strlen(option)] == '=')
            return str_format("%s=%s%s", option, state->output, suffix);
    }
    return NULL;
}

/* -Wl cannot carry a path with a comma, so a list that changes is passed on piece by piece. */
static char *redirect_list(Redirection *state, const char *list) {
    StrList arguments = {0}, words = {0};
    strlist_add_split(&arguments, list, ",");
    bool changed = false;
    vec_each (argument, &arguments) {
        char *moved = redirect_argument(state, *argument);
        changed |= moved != NULL;
        strlist_add_words(&words, "-Xlinker", moved ? moved : *argument, NULL);
        free(moved);
    }
    char *text = changed ? strlist_command(&words) : NULL;
    strlist_free(&words);
    strlist_free(&arguments);
    return text;
}

/* What sh should see in place of the word, or NULL to leave it as it is. */
static char *redirect_word(Redirection *state, const char *raw) {
    StrList words = {0};
    strlist_add_shell_words(&words, raw);
    const char *word = words.count ? words.items[0] : "";
    char *moved = NULL;
    if (str_starts(word, "-Wl,"))
        moved = redirect_list(state, word + strlen("-Wl,"));
    else if (!str_equal(word, "-Xlinker") && (moved = redirect_argument(state, word)))
        str_set(&moved, str_shell_word(moved));
    strlist_free(&words);
    return moved;
}

static size_t word_length(const char *text) {
    const char *end = text;
    for (int quote = 0; *end && (quote || *end != ' '); end++) {
        if (*end == '\\' && quote != '\'' && end[1])
            end++;
        else if (*end == quote)
            quote = 0;
        else if (!quote && (*end == '"' || *end == '\''))
            quote = (unsigned char)*end;
    }
    return (size_t)(end - text);
}

static char *redirect_flags(const char *flags, const char *output, const char *origin) {
    Redirection state = {output, .origin = origin};
    Text text = {0};
    while (*flags) {
        size_t spaces = strspn(flags, " "), length = word_length(flags + spaces);
        char *word = str_slice(flags + spaces, length), *moved = redirect_word(&state, word);
        text_add_bytes(&text, flags, spaces);
        text_add(&text, moved ? moved : word);
        free(moved);
        free(word);
        flags += spaces + length;
    }
    return text_take(&text);
}

static char *joined(const StrList *paths, char separator) {
    Text text = {0};
    vec_each (path, paths) {
        if (path != paths->items)
            text_add_char(&text, separator);
        ninja_add_quoted(&text, *path);
    }
    return text_take(&text);
}

static char *beside(const char *output, const char *suffix) {
    char *path = str_format("%s%s", output, suffix);
    str_set(&path, str_shell_word(path));
    return path;
}

static Bindings relink_variables(const Edge *edge, const StrList *objects, const char *output,
                                 const char *origin) {
    static const Binding FILES[] = {
        {"out", ""},        {"TARGET_FILE", ""},    {"RSP_FILE", ".rsp"},
        {"DEP_FILE", ".d"}, {"TARGET_PDB", ".pdb"}, {"TARGET_IMPLIB", ".lib"}};
    static const char *const FLAGS[] = {"FLAGS", "LINK_FLAGS", "LINK_LIBRARIES"};
    Bindings variables = {0};
    vec_push(&variables, (Binding){"in", joined(objects, ' ')});
    vec_push(&variables, (Binding){"in_newline", joined(objects, '\n')});
    vec_push(&variables, (Binding){"PRE_LINK", str_dup(":")});
    vec_push(&variables, (Binding){"POST_BUILD", str_dup(":")});
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        vec_push(&variables, (Binding){FILES[i].name, beside(output, FILES[i].value)});
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        char *flags = ninja_edge_value(edge, FLAGS[i], NULL);
        vec_push(&variables, (Binding){FLAGS[i], redirect_flags(flags, output, origin)});
        free(flags);
    }
    return variables;
}

NinjaCommand ninja_relink_command(const NinjaGraph *graph, size_t edge, const StrList *objects,
                                  const char *output) {
    const Edge *link = &graph->edges.items[edge];
    char *origin = path_join(graph->folder, link->nodes.items[0]->path);
    str_set(&origin, path_folder(origin));
    Bindings variables = relink_variables(link, objects, output, origin);
    free(origin);
    NinjaCommand command = {.text = ninja_edge_value(link, "command", &variables)};
    if (ninja_bound(&link->rule->bindings, "rspfile")) {
        command.response_file = str_format("%s.rsp", output);
        command.response = ninja_edge_value(link, "rspfile_content", &variables);
    }
    vec_each (variable, &variables)
        free((char *)variable->value);
    vec_free(&variables);
    return command;
}
