/* Gathers each entry with the pin and the reasons above it. */
#include "bisect/exclude/entries.h"

#include "base/str.h"
#include "bisect/exclude/comments.h"

/* More than any matrix has configurations; it bounds the work of comparing them. */
enum { MOST_REASONS = 256 };

static void add_corrected(ExcludeList *corrected, const Line *line, bool entry_follows,
                          const Names *names) {
    Spelling spelling = names_spell(names, line->text);
    Line fixed = *line;
    if (spelling.known)
        fixed.text = spelling.name;
    if (spelling.known && spelling.comment)
        list_add(corrected, spelling.comment, line->number);
    list_add_copy(corrected, &fixed);
    if (spelling.known && spelling.comment && entry_follows)
        list_add(corrected, DIVIDER, line->number);
    spelling_free(&spelling);
}

ExcludeList entries_correct_spelling(const ExcludeList *list, const Names *names) {
    ExcludeList corrected = list_like(list);
    vec_each (line, &list->lines) {
        bool last = line + 1 == list->lines.items + list->lines.count;
        if (line->kind == LINE_ENTRY)
            add_corrected(&corrected, line, !last && line[1].kind == LINE_ENTRY, names);
        else
            list_add_copy(&corrected, line);
    }
    return corrected;
}

/* Moves what was `above` to the entry, which may have been seen before. */
static Entry *attach(Entries *entries, const char *name, Entry *above) {
    Entry *entry = map_get(&entries->by_name, name);
    if (entry) {
        entry->repeated = true;
    } else {
        entry = mem_alloc(1, sizeof *entry);
        map_put(&entries->by_name, name, entry);
        strlist_add(&entries->names, name);
    }
    entry->pinned |= above->pinned;
    vec_each (reason, &above->reasons)
        if (entry->reasons.count < MOST_REASONS)
            vec_push(&entry->reasons, reason_copy(reason));
    reasons_free(&above->reasons);
    above->pinned = false;
    return entry;
}

static void read_paragraph(const ExcludeList *list, const Paragraph *paragraph, Entry *above,
                           Entries *entries) {
    const char *previous = NULL;
    for (size_t i = paragraph->first; i < paragraph->end; i++) {
        const Line *line = &list->lines.items[i];
        above->pinned |= line->kind == LINE_PIN;
        if (line->kind == LINE_REASON)
            reasons_add_parsed(&above->reasons, line->text);
        if (line->kind != LINE_ENTRY)
            continue;
        Entry *entry = attach(entries, line->text, above);
        entry->commented |= paragraph->commented;
        entry->flaky |= paragraph->flaky;
        if (paragraph->commented && !entry->repeated)
            entry->above = previous;
        previous = line->text;
    }
}

Entries entries_of(const ExcludeList *corrected) {
    Entries entries = {0};
    Entry above = {0};
    for (size_t at = 0; at < corrected->lines.count;) {
        Paragraph paragraph = paragraph_at(corrected, at);
        read_paragraph(corrected, &paragraph, &above, &entries);
        at = paragraph.end;
    }
    reasons_free(&above.reasons);
    return entries;
}

const Entry *entries_find(const Entries *entries, const char *name) {
    return map_get(&entries->by_name, name);
}

static void entry_free(void *entry) {
    reasons_free(&((Entry *)entry)->reasons);
    free(entry);
}

void entries_free(Entries *entries) {
    strlist_free(&entries->names);
    map_free(&entries->by_name, entry_free);
}
