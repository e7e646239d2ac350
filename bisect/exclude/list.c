/* Splits an exclude file into lines, and tells whose each of them is. */
#include "bisect/exclude/list.h"

#include <ctype.h>
#include <strings.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/exclude/reason.h"

enum { LARGEST_LIST_MB = 32 };

#define BOM "\xEF\xBB\xBF"

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

/* Past `word` and whatever is no letter before it, in any letter case; NULL if it is not there. */
static const char *skip_word(const char *text, const char *word) {
    while (text && *text && !isalpha((unsigned char)*text))
        text++;
    return text && strncasecmp(text, word, strlen(word)) == 0 ? text + strlen(word) : NULL;
}

/* Past the first word if that is our name, or a slip for it; else NULL. */
static const char *skip_our_name(const char *text) {
    const char *after = skip_word(skip_word(text, "cts"), "bisect");
    if (after)
        return after;
    text = skip_word(text, "");
    size_t length = 0;
    while (isalpha((unsigned char)text[length]))
        length++;
    char *typed = str_slice(text, length), name[] = "ctsbisect", *names[] = {name, NULL};
    bool close =
        length + 1 >= strlen(name) && strlist_closest(&(StrList){names, .count = 1}, typed);
    free(typed);
    return close ? text + length : NULL;
}

/* People type pins, and one that is missed costs them their entry, so a near miss counts too. The
 * sentence "ctsbisect keeps this file short" does not. */
static bool is_pin(const char *comment) {
    static const char *const WORDS[] = {"keep", "kep", "keeep", "kepe", "pin", "pinned"};
    const char *rest = skip_our_name(comment);
    if (rest && *skip_spaces(rest) == ':' && skip_word(rest, "keep"))
        return true;
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        const char *end = skip_word(rest, WORDS[i]);
        if (end && !isalpha((unsigned char)*end))
            return true;
    }
    return false;
}

LineKind line_kind(const char *text) {
    text = skip_spaces(text);
    if (*text != '#')
        return *text ? LINE_ENTRY : LINE_BLANK;
    if (reason_is_one(text))
        return LINE_REASON;
    if (str_starts(text, OUR_MARK) && strstr(text, GUARD_WORDS))
        return LINE_GUARD;
    if (str_starts(text, DIVIDER))
        return LINE_DIVIDER;
    return is_pin(text) ? LINE_PIN : LINE_COMMENT;
}

static const char *read_line(const char *at, ExcludeList *list) {
    size_t whole = strcspn(at, "\n"), length = whole;
    while (length && at[length - 1] == '\r')
        length--;
    whole += at[whole] == '\n';
    Line line = {.text = str_slice(at, length),
                 .end = str_slice(at + length, whole - length),
                 .number = list->lines.count + 1};
    line.kind = line_kind(line.text);
    vec_push(&list->lines, line);
    return at + whole;
}

bool list_parse(const char *bytes, const char *path, ExcludeList *list, Error *error) {
    *list = (ExcludeList){.bom = str_starts(bytes, BOM)};
    for (const char *at = bytes + (list->bom ? strlen(BOM) : 0); *at;)
        at = read_line(at, list);
    long crlf_majority = 0;
    vec_each (line, &list->lines) {
        if (strchr(line->text, '\r'))
            return fail_input(error,
                              "%s:%zu: a carriage return alone ends no line for CMake or a shell; "
                              "save the file with LF or CRLF line ends",
                              path, line->number);
        crlf_majority += (*line->end == '\r') - (*line->end == '\n');
    }
    list->crlf = crlf_majority > 0;
    return true;
}

bool list_read(const char *path, ExcludeList *list, Error *error) {
    *list = (ExcludeList){0};
    if (!path_exists(path))
        return true;
    Text bytes = {0};
    bool read = file_read_text(path, MEGABYTES(LARGEST_LIST_MB), &bytes, error) &&
                list_parse(text_view(&bytes), path, list, error);
    text_free(&bytes);
    return read;
}

char *list_bytes(const ExcludeList *list) {
    Text bytes = {0};
    text_add(&bytes, list->bom ? BOM : "");
    vec_each (line, &list->lines) {
        text_add(&bytes, line->text);
        text_add(&bytes, line->end);
    }
    return text_take(&bytes);
}

void list_free(ExcludeList *list) {
    vec_each (line, &list->lines) {
        free(line->text);
        free(line->end);
    }
    vec_free(&list->lines);
}

ExcludeList list_like(const ExcludeList *model) {
    return (ExcludeList){.bom = model->bom, .crlf = model->crlf};
}

static char *new_line_end(const ExcludeList *list) {
    return str_dup(list->crlf ? "\r\n" : "\n");
}

void list_end_last_line(ExcludeList *list) {
    Line *last = list->lines.count ? &list->lines.items[list->lines.count - 1] : NULL;
    if (last && !strchr(last->end, '\n'))
        str_set(&last->end, new_line_end(list));
}

void list_add(ExcludeList *list, const char *text, size_t number) {
    list_end_last_line(list);
    vec_push(&list->lines, (Line){line_kind(text), str_dup(text), new_line_end(list), number});
}

void list_add_copy(ExcludeList *list, const Line *line) {
    list_end_last_line(list);
    vec_push(&list->lines,
             (Line){line->kind, str_dup(line->text), str_dup(line->end), line->number});
}
