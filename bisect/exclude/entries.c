/* Gathers each entry with the pin and the reasons above it. */
#include "bisect/exclude/entries.h"

#include "base/str.h"

/* More than any matrix has configurations; it bounds the work of comparing them. */
enum { MOST_REASONS = 256 };

static void add_corrected(ExcludeList *corrected, const Line *line, const Names *names) {
    Spelling spelling = names_spell(names, line->text);
    Line fixed = *line;
    if (spelling.known)
        fixed.text = spelling.name;
    if (spelling.known && spelling.comment)
        list_add(corrected, spelling.comment, line->number);
    list_add_copy(corrected, &fixed);
    spelling_free(&spelling);
}

ExcludeList entries_correct_spelling(const ExcludeList *list, const Names *names) {
    ExcludeList corrected = list_like(list);
    vec_each (line, &list->lines) {
        if (line->kind == LINE_ENTRY)
            add_corrected(&corrected, line, names);
        else
            list_add_copy(&corrected, line);
    }
    return corrected;
}

/* Moves what was `above` to the entry, which may have been seen before. */
static void attach(Entries *entries, const char *name, Entry *above) {
    Entry *entry = map_get(&entries->by_name, name);
    if (!entry) {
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
}

Entries entries_of(const ExcludeList *corrected) {
    Entries entries = {0};
    Entry above = {0};
    vec_each (line, &corrected->lines) {
        above.pinned |= line->kind == LINE_PIN;
        if (line->kind == LINE_REASON)
            reasons_add_parsed(&above.reasons, line->text);
        if (line->kind == LINE_ENTRY)
            attach(&entries, line->text, &above);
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
