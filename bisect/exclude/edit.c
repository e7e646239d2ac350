/* Copies the file line by line. Misspelt entries are corrected, each entry is kept or dropped with
 * its reasons, and new entries go to the end. A last pass adds a guard line wherever a comment
 * would hide an entry from CMake. */
#include "bisect/exclude/edit.h"

#include "base/str.h"
#include "base/text.h"
#include "bisect/exclude/cmake_quirks.h"

enum { MOST_NOTES = 50 };

/* What becomes of one name's lines. */
typedef struct {
    bool dropped, new_reasons;
    StrList comments; /* the new reasons, until they are written */
} EntryPlan;

typedef struct {
    const ResultSet *results;
    const char *path;
    Entries entries, earlier;
    Map plans;
    Edit *edit;
} Editor;

static void plan_free(void *plan) {
    strlist_free(&((EntryPlan *)plan)->comments);
    free(plan);
}

static void note(Editor *editor, char *sentence) {
    if (editor->edit->notes.count < MOST_NOTES)
        strlist_take(&editor->edit->notes, sentence);
    else
        free(sentence);
}

static bool same_comments(const Reasons *old, const StrList *comments) {
    StrList before = reasons_comments(old);
    bool same = before.count == comments->count;
    for (size_t i = 0; same && i < before.count; i++)
        same = str_equal(before.items[i], comments->items[i]);
    strlist_free(&before);
    return same;
}

/* A person's entry gets no comment of ours, unless a run without --run would otherwise drop it. */
static bool wants_reasons(const Entry *entry, const Decision *decision) {
    return entry->reasons.count ||
           entry_failed_at_run_time(&(Entry){.reasons = decision->reasons}, NULL);
}

static void plan_entry(Editor *editor, const char *name, const Entry *entry, EntryPlan *plan) {
    Decision decision = decide_entry(editor->results, &editor->entries, name);
    if (decision.kind == DECISION_DROP && !entries_find(&editor->earlier, name)) {
        decision.kind = DECISION_NOT_TRIED;
        decision.why_not_tried = "it was added while this run was under way";
    } else if (decision.kind != DECISION_DROP && wants_reasons(entry, &decision)) {
        plan->comments = reasons_comments(&decision.reasons);
        plan->new_reasons = !same_comments(&entry->reasons, &plan->comments);
    }
    plan->dropped = decision.kind == DECISION_DROP;
    if (plan->dropped)
        strlist_add(&editor->edit->removed, name);
    if (decision.kind == DECISION_NOT_TRIED) {
        strlist_add(&editor->edit->not_tried, name);
        if (*decision.why_not_tried)
            note(editor,
                 str_format("%s stays in %s: %s.", name, editor->path, decision.why_not_tried));
    }
    reasons_free(&decision.reasons);
}

static void plan_entries(Editor *editor) {
    vec_each (name, &editor->entries.names) {
        const Entry *entry = entries_find(&editor->entries, *name);
        EntryPlan *plan = mem_alloc(1, sizeof *plan);
        map_put(&editor->plans, *name, plan);
        if (entry->pinned)
            strlist_add(&editor->edit->pinned, *name);
        else
            plan_entry(editor, *name, entry, plan);
    }
}

static void add_comments(ExcludeList *out, const StrList *comments) {
    vec_each (comment, comments)
        list_add(out, *comment, 0);
}

/* Copies an entry with the lines above it, from `first` on. */
static void copy_entry(Editor *editor, const Line *first, const Line *entry, ExcludeList *out) {
    EntryPlan *plan = map_get(&editor->plans, entry->text);
    const Line *comment = NULL;
    for (const Line *line = first; line < entry; line++) {
        if (line->kind != LINE_REASON || !(plan->dropped || plan->new_reasons))
            list_add_copy(out, line);
        if (line->kind == LINE_COMMENT || line->kind == LINE_BLANK)
            comment = line->kind == LINE_COMMENT ? line : NULL;
    }
    if (plan->dropped && comment)
        note(editor, str_format("%s is gone from %s, and the comment above it stays: %s",
                                entry->text, editor->path, comment->text));
    if (plan->new_reasons)
        add_comments(out, &plan->comments);
    strlist_free(&plan->comments);
    if (!plan->dropped)
        list_add_copy(out, entry);
}

static bool can_be_a_line(const char *name) {
    return line_kind(name) == LINE_ENTRY && !strpbrk(name, "\r\n");
}

static bool add_new_entries(Editor *editor, ExcludeList *out, Error *error) {
    StrList names = {0};
    vec_each (run, &editor->results->configurations)
        vec_each (name, &run->result->exclude)
            if (!entries_find(&editor->entries, *name))
                strlist_add(&names, *name);
    strlist_sort(&names);
    bool added = true;
    vec_each (name, &names) {
        Decision decision = decide_entry(editor->results, &editor->entries, *name);
        if (decision.kind == DECISION_EXCLUDE && !can_be_a_line(*name)) {
            added = fail_input(error, "'%s' fails, but no line of %s can name it; rename it", *name,
                               editor->path);
        } else if (decision.kind == DECISION_EXCLUDE) {
            StrList comments = reasons_comments(&decision.reasons);
            add_comments(out, &comments);
            list_add(out, *name, 0);
            strlist_add(&editor->edit->added, *name);
            strlist_free(&comments);
        }
        reasons_free(&decision.reasons);
    }
    strlist_free(&names);
    return added;
}

static bool copy_lines(Editor *editor, const ExcludeList *corrected, ExcludeList *out,
                       Error *error) {
    const Line *lines = corrected->lines.items;
    size_t next = 0, count = corrected->lines.count;
    for (size_t i = 0; i < count; i++)
        if (lines[i].kind == LINE_ENTRY) {
            copy_entry(editor, &lines[next], &lines[i], out);
            next = i + 1;
        }
    /* Below the last entry, reasons explain nothing, and a pin must not catch a new entry. */
    for (; next < count && lines[next].kind != LINE_PIN; next++)
        if (lines[next].kind != LINE_REASON)
            list_add_copy(out, &lines[next]);
    bool added = add_new_entries(editor, out, error);
    for (; next < count; next++)
        if (lines[next].kind != LINE_REASON)
            list_add_copy(out, &lines[next]);
    return added;
}

static void add_guard(ExcludeList *out, long open) {
    Text guard = {0};
    text_add(&guard, OUR_MARK);
    for (long i = labs(open); i > 0; i--)
        text_add_char(&guard, open > 0 ? ']' : '[');
    text_add(&guard, open ? " " GUARD_WORDS : "this " GUARD_WORDS);
    list_add(out, text_view(&guard), 0);
    text_free(&guard);
}

static ExcludeList with_guards(const ExcludeList *list, const Names *names) {
    ExcludeList out = list_like(list);
    long open = 0;
    bool continued = false;
    vec_each (line, &list->lines) {
        if (line->kind == LINE_GUARD)
            continue;
        if (line->kind == LINE_ENTRY && (open || continued) && !names->not_for_cmake) {
            add_guard(&out, open);
            open = 0;
        }
        list_add_copy(&out, line);
        open += cmake_bracket_balance(line->text);
        continued = cmake_joins_next_line(line->text);
    }
    return out;
}

bool edit_check_lines(const ExcludeList *list, const Names *names, const char *path, Error *error) {
    bool sound = true;
    vec_each (line, &list->lines) {
        char *accidental = names->all.count ? cmake_accidental_entry(list, line, names) : NULL;
        if (accidental)
            sound = fail_input(error,
                               "%s:%zu: CMake cuts this line where it is not ASCII, and so "
                               "excludes '%s'; write the line in ASCII, with plain quotes",
                               path, line->number, accidental);
        free(accidental);
    }
    return sound;
}

static Entries entries_as_meant(const ExcludeList *list, const Names *names) {
    ExcludeList corrected = entries_correct_spelling(list, names);
    Entries entries = entries_of(&corrected);
    list_free(&corrected);
    return entries;
}

/* A file that lacks only its last line end is left alone, since editors save it so. */
static void end_if_changed(ExcludeList *list, const ExcludeList *old) {
    char *before = list_bytes(old), *after = list_bytes(list);
    if (!str_equal(before, after))
        list_end_last_line(list);
    free(before);
    free(after);
}

bool edit_make(const ExcludeList *list, const ExcludeList *earlier, const ResultSet *results,
               const char *path, Edit *edit, Error *error) {
    *edit = (Edit){0};
    ExcludeList corrected = entries_correct_spelling(list, &results->names),
                draft = list_like(list);
    Editor editor = {.results = results,
                     .path = path,
                     .entries = entries_of(&corrected),
                     .earlier = entries_as_meant(earlier ? earlier : list, &results->names),
                     .edit = edit};
    plan_entries(&editor);
    bool made = copy_lines(&editor, &corrected, &draft, error) &&
                edit_check_lines(&draft, &results->names, path, error);
    edit->list = with_guards(&draft, &results->names);
    end_if_changed(&edit->list, list);
    map_free(&editor.plans, plan_free);
    entries_free(&editor.entries);
    entries_free(&editor.earlier);
    list_free(&corrected);
    list_free(&draft);
    return made;
}

void edit_free(Edit *edit) {
    list_free(&edit->list);
    strlist_free(&edit->added);
    strlist_free(&edit->removed);
    strlist_free(&edit->not_tried);
    strlist_free(&edit->pinned);
    strlist_free(&edit->notes);
}
