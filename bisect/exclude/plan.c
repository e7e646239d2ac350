#include "bisect/exclude/plan.h"

#include "base/str.h"
#include "bisect/exclude/comments.h"

enum { MOST_NOTES = 50 };

typedef struct {
    bool new_reasons;
    StrList comments; /* the new reasons, until they are written */
    char *text;       /* or NULL */
} Change;

static void change_free(void *change) {
    strlist_free(&((Change *)change)->comments);
    free(((Change *)change)->text);
    free(change);
}

void plan_not_tried(Plan *plan, const char *entry, const char *why) {
    strlist_add(&plan->edit->not_tried, entry);
    if (*why && plan->edit->notes.count < MOST_NOTES)
        strlist_take(&plan->edit->notes, str_format("%s stays in %s: %s.", entry, plan->path, why));
}

void plan_remove(Plan *plan, const char *entry) {
    if (!entries_find(&plan->earlier, entry)) {
        plan_not_tried(plan, entry, "it was added while this run was under way");
        return;
    }
    map_put(&plan->gone, entry, plan);
    strlist_add(&plan->edit->removed, entry);
}

static bool same_comments(const Reasons *old, const StrList *comments) {
    StrList before = reasons_comments(old);
    bool same = before.count == comments->count;
    for (size_t i = 0; same && i < before.count; i++)
        same = str_equal(before.items[i], comments->items[i]);
    strlist_free(&before);
    return same;
}

void plan_change(Plan *plan, const char *entry, const Reasons *reasons, const char *text) {
    Change *change = mem_alloc(1, sizeof *change);
    change->text = str_dup(text);
    if (reasons) {
        change->comments = reasons_comments(reasons);
        change->new_reasons =
            !same_comments(&entries_find(&plan->entries, entry)->reasons, &change->comments);
    }
    map_put(&plan->changes, entry, change);
}

void plan_add(Plan *plan, const char *entry, const Reasons *reasons) {
    StrList comments = reasons_comments(reasons);
    strlist_add_all(&plan->new_lines, &comments);
    strlist_add(&plan->new_lines, entry);
    strlist_add(&plan->edit->added, entry);
    strlist_free(&comments);
}

/* Copies an entry with the lines above it, from `first` on. */
static void copy_entry(const Plan *plan, const Line *first, const Line *entry, ExcludeList *out) {
    Change none = {0}, *change = map_get(&plan->changes, entry->text);
    change = change ? change : &none;
    bool headless = change->new_reasons && !change->comments.count;
    for (const Line *line = first; line < entry; line++)
        if (line->kind != LINE_REASON || !change->new_reasons)
            list_add_copy(out, line);
        else if (headless && line == first && line + 1 == entry)
            list_add(out, DIVIDER, 0); /* the reason had kept it apart from the entries above */
    if (change->new_reasons)
        vec_each (comment, &change->comments)
            list_add(out, *comment, 0);
    strlist_free(&change->comments);
    Line changed = *entry;
    changed.text = change->text ? change->text : entry->text;
    list_add_copy(out, &changed);
}

static ExcludeList with_changes(const Plan *plan, const ExcludeList *list) {
    ExcludeList out = list_like(list);
    const Line *lines = list->lines.items;
    size_t next = 0;
    for (size_t i = 0; i < list->lines.count; i++)
        if (lines[i].kind == LINE_ENTRY) {
            copy_entry(plan, &lines[next], &lines[i], &out);
            next = i + 1;
        }
    for (; next < list->lines.count; next++)
        list_add_copy(&out, &lines[next]);
    return out;
}

ExcludeList plan_apply(Plan *plan, const ExcludeList *list) {
    ExcludeList fewer = comments_remove_entries(list, &plan->gone, plan->path, &plan->edit->notes);
    ExcludeList changed = with_changes(plan, &fewer);
    /* A new reason may have made a divider needless, and a removal of nothing drops those. */
    ExcludeList tidy = comments_remove_entries(&changed, &(Map){0}, plan->path, &plan->edit->notes);
    ExcludeList out = comments_add_entries(&tidy, &plan->new_lines);
    list_free(&tidy);
    list_free(&fewer);
    list_free(&changed);
    map_free(&plan->gone, NULL);
    map_free(&plan->changes, change_free);
    strlist_free(&plan->new_lines);
    entries_free(&plan->entries);
    entries_free(&plan->earlier);
    return out;
}

void edit_end_if_changed(Edit *edit, const ExcludeList *old) {
    char *before = list_bytes(old), *after = list_bytes(&edit->list);
    if (!str_equal(before, after))
        list_end_last_line(&edit->list);
    free(before);
    free(after);
}

void edit_free(Edit *edit) {
    list_free(&edit->list);
    strlist_free(&edit->added);
    strlist_free(&edit->removed);
    strlist_free(&edit->not_tried);
    strlist_free(&edit->pinned);
    strlist_free(&edit->notes);
}
