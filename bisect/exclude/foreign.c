/* A stale or misspelt name still has the shape of a name, so only shapes count. The suite's own
 * names say which characters a name may have: those of ctest tests can be whole sentences. */
#include "bisect/exclude/foreign.h"

#include "base/str.h"

enum { FEWEST_WORDS_OF_PROSE = 4 };

static bool any_name_has(const Names *names, const char *characters) {
    vec_each (name, &names->all)
        if (strpbrk(*name, characters))
            return true;
    return false;
}

static size_t count_words(const char *text) {
    StrList words = {0};
    strlist_add_split(&words, text, " \t");
    size_t count = words.count;
    strlist_free(&words);
    return count;
}

typedef struct {
    bool spaces, commas;
} NameStyle;

static bool has_foreign_shape(const char *text, NameStyle style) {
    if (str_starts(text, "- ") || str_equal(text, "---") || (*text && strchr("{}[]<\"", *text)) ||
        str_ends(text, ":"))
        return true;
    const char *comma = strchr(text, ',');
    if (comma && comma[1] != ' ' && !style.commas)
        return true;
    return !style.spaces &&
           (strstr(text, ": ") || strchr(text, '=') || count_words(text) >= FEWEST_WORDS_OF_PROSE);
}

static bool is_foreign(const Line *line, const Names *names, NameStyle style) {
    Spelling spelling = names_spell(names, line->text);
    char *text = str_slice(line->text, strcspn(line->text, "#"));
    bool foreign = has_foreign_shape(str_trim(text), style) &&
                   (!spelling.known || (spelling.folder && strchr(str_trim(text), ' ')));
    free(text);
    spelling_free(&spelling);
    return foreign;
}

bool foreign_check(const ExcludeList *list, const Names *names, const char *path, Error *error) {
    NameStyle style = {any_name_has(names, " ="), any_name_has(names, ",")};
    const Line *first = NULL;
    size_t entries = 0, foreign = 0;
    vec_each (line, &list->lines) {
        if (line->kind == LINE_REASON)
            return true; /* we have written to it before */
        entries += line->kind == LINE_ENTRY;
        if (line->kind == LINE_ENTRY && is_foreign(line, names, style) && !foreign++)
            first = line;
    }
    return !first || 2 * foreign <= entries ||
           fail_input(
               error,
               "%s:%zu: '%.80s' is no name, so this file seems to be in another format, and is "
               "left as it is; an exclude file has one category a line, and cases go in the "
               "file of --expectations",
               path, first->number, first->text);
}
