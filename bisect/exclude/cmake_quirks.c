/* file(STRINGS) cuts the file at line ends and at whatever is not printable, and joins the pieces
 * with semicolons. IN_LIST splits them again, but not inside brackets or after a backslash. */
#include "bisect/exclude/cmake_quirks.h"

#include "base/str.h"

long cmake_bracket_balance(const char *text) {
    long open = 0;
    for (; *text; text++)
        open += (*text == '[') - (*text == ']');
    return open;
}

bool cmake_joins_next_line(const char *text) {
    return str_ends(text, "\\");
}

/* A byte order mark makes CMake read valid UTF-8 as text. */
static bool is_read_whole(const ExcludeList *list, const char *text) {
    char *printable = str_printable(text, strlen(text));
    bool whole = list->bom && str_equal(printable, text);
    free(printable);
    return whole;
}

static size_t piece_length(const char *text) {
    size_t length = 0;
    while ((text[length] >= ' ' && text[length] <= '~') || text[length] == '\t')
        length++;
    return length;
}

static bool is_quoted_word(const char *text, const char *at, size_t length) {
    const char *quote = at - text >= 3 ? at - 3 : "";
    return (str_starts(quote, "\xE2\x80\x98") || str_starts(quote, "\xE2\x80\x9C")) && length &&
           strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_") == length;
}

char *cmake_accidental_entry(const ExcludeList *list, const Line *line, const Names *names) {
    if (names->not_for_cmake || !line->text[piece_length(line->text)] ||
        is_read_whole(list, line->text))
        return NULL;
    Spelling meant = line->kind == LINE_ENTRY ? names_spell(names, line->text) : (Spelling){0};
    char *accidental = NULL;
    for (const char *at = line->text; *at && !accidental;) {
        size_t length = piece_length(at);
        char *piece = str_slice(at, length);
        bool named =
            names->all.count ? names_have(names, piece) : is_quoted_word(line->text, at, length);
        if (named && !str_equal(piece, meant.name))
            accidental = str_dup(piece);
        free(piece);
        at += length + (at[length] != '\0');
    }
    spelling_free(&meant);
    return accidental;
}
