#include "build/ninja/depfile.h"

#include <limits.h>

#include "base/file.h"
#include "base/map.h"
#include "base/str.h"

#define BLANKS " \t\r\n"

static size_t continuation_length(const char *text) {
    return str_starts(text, "\\\n") ? 2 : str_starts(text, "\\\r\n") ? 3 : 0;
}

/* Backslashes are literal, but for those before a space, of which each pair stands for one, and
 * the one just before a hash sign or a colon within a name. */
static const char *read_backslashes(const char *text, Text *word) {
    size_t count = strspn(text, "\\");
    const char *next = text + count;
    bool space = *next == ' ' && count % 2;
    bool sign = *next == '#' || (*next == ':' && !strchr(BLANKS, next[1]));
    if (space || sign) {
        text_add_bytes(word, text, space ? count / 2 : count - 1);
        text_add_char(word, *next);
        return next + 1;
    }
    count -= continuation_length(next - 1) != 0;
    text_add_bytes(word, text, count);
    return text + count;
}

static const char *read_word(const char *text, Text *word) {
    text_clear(word);
    while (!strchr(BLANKS, *text) && !continuation_length(text)) {
        size_t plain = strcspn(text, BLANKS "\\$");
        if (plain) {
            text_add_bytes(word, text, plain);
            text += plain;
        } else if (*text == '\\') {
            text = read_backslashes(text, word);
        } else {
            text_add_char(word, '$');
            text += text[1] == '$' ? 2 : 1;
        }
    }
    return text;
}

static void add_prerequisite(const char *path, Map *seen, StrList *prerequisites) {
    if (*path && strlen(path) < PATH_MAX && !map_put(seen, path, seen))
        strlist_add(prerequisites, path);
}

bool depfile_parse(const char *text, StrList *prerequisites) {
    Text word = {0};
    Map seen = {0};
    bool any_rule = false, past_colon = false;
    while (*text) {
        if (continuation_length(text)) {
            text += continuation_length(text);
        } else if (strchr(BLANKS, *text)) {
            past_colon &= *text++ != '\n';
        } else {
            text = read_word(text, &word);
            if (past_colon)
                add_prerequisite(text_view(&word), &seen, prerequisites);
            else if (str_ends(text_view(&word), ":"))
                any_rule = past_colon = true;
        }
    }
    map_free(&seen, NULL);
    text_free(&word);
    return any_rule;
}

bool depfile_read(const char *path, StrList *prerequisites) {
    char *text = file_contents(path, MEGABYTES(64));
    bool read = text && depfile_parse(text, prerequisites);
    free(text);
    return read;
}

static void add_escaped(Text *text, const char *path) {
    for (; *path; path++) {
        if (strchr(" #$", *path))
            text_add_char(text, *path == '$' ? '$' : '\\');
        text_add_char(text, *path);
    }
}

char *depfile_text(const char *target, const StrList *prerequisites) {
    Text text = {0};
    add_escaped(&text, target);
    text_add(&text, ":");
    vec_each (path, prerequisites) {
        text_add(&text, " \\\n  ");
        add_escaped(&text, *path);
    }
    text_add(&text, "\n");
    return text_take(&text);
}
