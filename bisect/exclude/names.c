/* An entry is taken as it stands if it can be. Otherwise it loses its spaces, its trailing comment,
 * its folders and a program's prefix, in that order, until it names a category. */
#include "bisect/exclude/names.h"

#include <ctype.h>

#include "base/str.h"

static char *fold_case(const char *name) {
    char *folded = str_dup(name);
    for (char *at = folded; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return folded;
}

void names_add(Names *names, const char *name) {
    if (names_have(names, name))
        return;
    char *own = str_dup(name), *folded = fold_case(name);
    strlist_take(&names->all, own);
    map_put(&names->exact, own, own);
    /* Names that differ only in case leave a third spelling ambiguous. */
    map_put(&names->folded, folded, map_get(&names->folded, folded) ? "" : own);
    free(folded);
}

void names_set_kind(Names *names, const char *kind) {
    names->not_for_cmake |= str_equal(kind, "lit") || str_equal(kind, "command");
}

bool names_have(const Names *names, const char *name) {
    return map_get(&names->exact, name) != NULL;
}

void names_free(Names *names) {
    strlist_free(&names->all);
    map_free(&names->exact, NULL);
    map_free(&names->folded, NULL);
}

/* The last three come with a name that is pasted from a web page or from another file. */
static const char *const SPACES[] = {" ",        "\t",           "\f",          "\v",
                                     "\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF"};

static size_t space_between(const char *from, const char *to, bool at_end) {
    for (size_t i = 0; i < COUNT_OF(SPACES); i++) {
        size_t size = strlen(SPACES[i]);
        if ((size_t)(to - from) >= size && memcmp(at_end ? to - size : from, SPACES[i], size) == 0)
            return size;
    }
    return 0;
}

static char *without_spaces(const char *text, size_t length) {
    const char *from = text, *to = text + length;
    for (size_t size; (size = space_between(from, to, false));)
        from += size;
    for (size_t size; (size = space_between(from, to, true));)
        to -= size;
    return str_slice(from, (size_t)(to - from));
}

static bool match_name(Spelling *spelling, const Names *names, const char *word) {
    char *folded = fold_case(word);
    const char *name = map_get(names_have(names, word) ? &names->exact : &names->folded,
                               names_have(names, word) ? word : folded);
    free(folded);
    if (!name || !*name)
        return false;
    spelling->known = true;
    spelling->wrong_case = !str_equal(name, word);
    str_set(&spelling->name, str_dup(name));
    return true;
}

static void split_off_comment(Spelling *spelling, const char *line) {
    const char *comment = strchr(line, '#');
    if (!comment)
        return;
    spelling->comment = str_dup(comment);
    str_set(&spelling->name, without_spaces(line, (size_t)(comment - line)));
    spelling->spaces = !str_starts(line, spelling->name);
}

static void split_off_folders(Spelling *spelling) {
    size_t length = strlen(spelling->name);
    spelling->folder = strpbrk(spelling->name, "/\\") != NULL;
    while (length && strchr("/\\", spelling->name[length - 1]))
        length--;
    size_t start = length;
    while (start && !strchr("/\\", spelling->name[start - 1]))
        start--;
    str_set(&spelling->name, str_slice(spelling->name + start, length - start));
}

Spelling names_spell(const Names *names, const char *line) {
    if (names_have(names, line))
        return (Spelling){.name = str_dup(line), .known = true};
    Spelling spelling = {.name = without_spaces(line, strlen(line))};
    spelling.spaces = !str_equal(spelling.name, line);
    if (match_name(&spelling, names, spelling.name))
        return spelling;
    split_off_comment(&spelling, line);
    if (match_name(&spelling, names, spelling.name) || names->not_for_cmake)
        return spelling;
    split_off_folders(&spelling);
    if (!match_name(&spelling, names, spelling.name) && str_starts(spelling.name, "test_"))
        spelling.program = match_name(&spelling, names, spelling.name + strlen("test_"));
    return spelling;
}

void spelling_free(Spelling *spelling) {
    free(spelling->name);
    free(spelling->comment);
}
