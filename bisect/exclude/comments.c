#include "bisect/exclude/comments.h"

#include "base/str.h"

Paragraph paragraph_at(const ExcludeList *list, size_t first) {
    const Line *lines = list->lines.items;
    if (lines[first].kind == LINE_BLANK)
        return (Paragraph){first, first + 1, .end = first + 1};
    Paragraph paragraph = {.first = first};
    size_t at = first, count = list->lines.count;
    for (; at < count && lines[at].kind != LINE_ENTRY && lines[at].kind != LINE_BLANK; at++) {
        bool theirs = lines[at].kind == LINE_COMMENT, divides = lines[at].kind == LINE_DIVIDER;
        if (divides && at > first)
            return (Paragraph){first, at, at, paragraph.commented, paragraph.flaky};
        paragraph.commented |= theirs;
        paragraph.flaky |= theirs && strcasestr(lines[at].text, "flaky");
    }
    paragraph.first_entry = at;
    while (at < count && (lines[at].kind == LINE_ENTRY || lines[at].kind == LINE_GUARD))
        at++;
    paragraph.end = at;
    return paragraph;
}

typedef struct {
    const ExcludeList *list;
    const Map *gone;
    ExcludeList out;
    size_t next_entry; /* the first entry at or below the line in hand */
    bool open;         /* the last lines that were copied are a paragraph with a person's comment */
} Removal;

static bool is_gone(const Removal *removal, size_t index) {
    const Line *line = &removal->list->lines.items[index];
    return line->kind == LINE_ENTRY && map_get(removal->gone, line->text);
}

/* A reason explains the next entry, also across blank lines. */
static bool explains_nothing(Removal *removal, size_t index) {
    const ExcludeList *list = removal->list;
    size_t *next = &removal->next_entry;
    while (*next < list->lines.count &&
           (*next < index || list->lines.items[*next].kind != LINE_ENTRY))
        ++*next;
    return *next == list->lines.count || is_gone(removal, *next);
}

static size_t count_entries(const Removal *removal, const Paragraph *paragraph, bool gone) {
    size_t count = 0;
    for (size_t i = paragraph->first_entry; i < paragraph->end; i++)
        count += removal->list->lines.items[i].kind == LINE_ENTRY && is_gone(removal, i) == gone;
    return count;
}

static char *quote_comments(const ExcludeList *list, const Paragraph *paragraph, const char *path) {
    StrList comments = {0};
    for (size_t i = paragraph->first; i < paragraph->first_entry; i++)
        if (list->lines.items[i].kind == LINE_COMMENT)
            strlist_add(&comments, list->lines.items[i].text);
    char *joined = strlist_join(&comments, " ");
    char *note = str_format("%s is gone from %s, and so is the comment above it: %s",
                            list->lines.items[paragraph->first_entry].text, path, joined);
    free(joined);
    strlist_free(&comments);
    return note;
}

static void copy_paragraph(Removal *removal, const Paragraph *paragraph) {
    bool first = true;
    for (size_t i = paragraph->first; i < paragraph->end; i++) {
        const Line *line = &removal->list->lines.items[i];
        if (line->kind == LINE_DIVIDER || is_gone(removal, i) ||
            (line->kind == LINE_REASON && explains_nothing(removal, i)))
            continue;
        const ExcludeList *out = &removal->out;
        bool below_entry =
            out->lines.count && out->lines.items[out->lines.count - 1].kind == LINE_ENTRY;
        bool would_join = line->kind == LINE_ENTRY || line->kind == LINE_GUARD ||
                          (!below_entry && line->kind != LINE_BLANK);
        if (first && removal->open && would_join)
            list_add(&removal->out, DIVIDER, 0);
        list_add_copy(&removal->out, line);
        removal->open = paragraph->commented;
        first = false;
    }
}

ExcludeList comments_remove_entries(const ExcludeList *list, const Map *gone, const char *path,
                                    StrList *notes) {
    Removal removal = {list, gone, .out = list_like(list)};
    for (size_t at = 0; at < list->lines.count;) {
        Paragraph paragraph = paragraph_at(list, at);
        at = paragraph.end;
        if (count_entries(&removal, &paragraph, false) ||
            !count_entries(&removal, &paragraph, true))
            copy_paragraph(&removal, &paragraph);
        else if (paragraph.commented)
            strlist_take(notes, quote_comments(list, &paragraph, path));
    }
    return removal.out;
}

/* Comments that open a file of no entries are its heading, unless they link to some bug. */
static bool is_only_a_heading(const ExcludeList *list) {
    vec_each (line, &list->lines)
        if (line->kind != LINE_COMMENT || strstr(line->text, "://"))
            return false;
    return list->lines.count;
}

/* After the last entry or blank line, but above any pin that has no entry yet. */
static size_t place_for_entries(const ExcludeList *list) {
    size_t place = 0;
    bool below_pin = false;
    for (size_t i = 0; i < list->lines.count; i++) {
        LineKind kind = list->lines.items[i].kind;
        below_pin = kind == LINE_PIN || (below_pin && kind != LINE_ENTRY);
        place = kind == LINE_ENTRY || (kind == LINE_BLANK && !below_pin) ? i + 1 : place;
    }
    return place;
}

ExcludeList comments_add_entries(const ExcludeList *list, const StrList *added) {
    bool heading = added->count && is_only_a_heading(list);
    size_t place = heading ? list->lines.count : place_for_entries(list);
    ExcludeList out = list_like(list);
    for (size_t i = 0; i < place; i++)
        list_add_copy(&out, &list->lines.items[i]);
    if (heading)
        list_add(&out, DIVIDER, 0);
    vec_each (text, added)
        list_add(&out, *text, 0);
    for (size_t i = place; i < list->lines.count; i++)
        list_add_copy(&out, &list->lines.items[i]);
    return out;
}
