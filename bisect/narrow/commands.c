#include "bisect/narrow/commands.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

enum { DEEPEST_RESPONSE_FILE = 8 };

static bool is_among(const char *word, const char *choices, bool whole) {
    while (*choices) {
        size_t length = strcspn(choices, " ");
        if (strncmp(word, choices, length) == 0 && (!whole || !word[length]))
            return true;
        choices += length + (choices[length] != '\0');
    }
    return false;
}

bool word_is_among(const char *word, const char *choices) {
    return is_among(word, choices, true);
}

bool word_starts_among(const char *word, const char *prefixes) {
    return is_among(word, prefixes, false);
}

typedef struct {
    const char *folder;
    /* The response file that the script writes before its commands, or NULL. */
    const char *written_file, *written_text;
} ResponseFiles;

static char *response_text(const ResponseFiles *files, const char *name) {
    if (str_equal(name, files->written_file))
        return str_dup(files->written_text);
    char *path = path_join(files->folder, name), *text = file_contents(path, MEGABYTES(64));
    free(path);
    return text;
}

static void add_expanded(StrList *out, const StrList *words, size_t from,
                         const ResponseFiles *files, unsigned depth) {
    for (size_t at = from; at < words->count; at++) {
        const char *word = words->items[at];
        bool of_nvcc = word_is_among(word, "--options-file -optf") && at + 1 < words->count;
        char *text = depth >= DEEPEST_RESPONSE_FILE ? NULL
                     : of_nvcc                      ? response_text(files, words->items[at + 1])
                     : *word == '@'                 ? response_text(files, word + 1)
                                                    : NULL;
        StrList inner = {0};
        if (text) {
            strlist_add_shell_words(&inner, text);
            add_expanded(out, &inner, 0, files, depth + 1);
            at += of_nvcc;
        } else {
            strlist_add(out, word);
        }
        strlist_free(&inner);
        free(text);
    }
}

static StrList expanded_words(const char *script, const char *folder) {
    StrList words = {0}, expanded = {0};
    strlist_add_shell_words(&words, script);
    /* printf %s TEXT > FILE */
    bool writes =
        words.count > 4 && str_equal(words.items[0], "printf") && str_equal(words.items[3], ">");
    ResponseFiles files = {folder, writes ? words.items[4] : NULL, writes ? words.items[2] : NULL};
    add_expanded(&expanded, &words, writes ? 5 : 0, &files, 0);
    strlist_free(&words);
    return expanded;
}

static void end_command(Commands *commands, StrList *words) {
    bool housekeeping = !words->count || str_equal(words->items[0], ":") ||
                        (str_equal(path_name(words->items[0]), "cmake") && words->count > 2 &&
                         word_is_among(words->items[2], "rm remove cmake_symlink_library"));
    if (housekeeping)
        strlist_free(words);
    else
        vec_push(commands, *words);
    *words = (StrList){0};
}

Commands commands_parse(const char *script, const char *folder) {
    StrList words = expanded_words(script, folder), command = {0};
    Commands commands = {0};
    bool simple = true;
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.items[at];
        if (!command.count && str_equal(word, "cd"))
            break; /* CMake changes folder only for custom commands */
        simple &= !word_is_among(word, "|| ; | > >> < 2> 2>&1");
        if (str_equal(word, "&&"))
            end_command(&commands, &command);
        else if (word_is_among(word, "-MT -MF -MQ"))
            at++;
        else if (!word_is_among(word, "-MD -MMD") && !str_starts(word, "-Wl,--dependency-file=") &&
                 (command.count || !word_is_among(path_name(word), "ccache sccache distcc icecc")))
            strlist_add(&command, word);
    }
    end_command(&commands, &command);
    if (!simple)
        commands_free(&commands);
    strlist_free(&words);
    return commands;
}

void commands_free(Commands *commands) {
    vec_each (words, commands)
        strlist_free(words);
    vec_free(commands);
}

void command_make_absolute(StrList *words, const char *folder) {
    vec_each (word, words) {
        int option = word_starts_among(*word, "-I -L") ? 2 : 0;
        const char *path = *word + option;
        /* A bare word, such as the language after -x, may happen to be the name of a folder. */
        if (*path && *path != '-' && (option || strpbrk(path, "./")) &&
            path_exists_in(folder, path)) {
            char *whole = path_join(folder, path);
            str_set(word, str_format("%.*s%s", option, *word, whole));
            free(whole);
        }
    }
}

const char *command_value(const StrList *words, const char *option) {
    for (size_t at = words->count; at > 1; at--)
        if (str_equal(words->items[at - 2], option))
            return words->items[at - 1];
    return NULL;
}
