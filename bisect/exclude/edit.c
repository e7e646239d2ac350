/* Misspelt entries are corrected, each entry is kept or dropped with its reasons, and new entries
 * go to the end. A last pass adds a guard line wherever a comment would hide an entry from CMake.
 */
#include "bisect/exclude/edit.h"

#include "base/str.h"
#include "base/text.h"
#include "bisect/exclude/cmake_quirks.h"
#include "bisect/exclude/foreign.h"

/* The entries above it have been planned already. A repeated one is taken to share it somewhere. */
static bool shares_a_comment(const Plan *plan, const Entry *entry) {
    while (entry->above && !entry->repeated && map_get(&plan->gone, entry->above))
        entry = entries_find(&plan->entries, entry->above);
    return entry->above || (entry->repeated && entry->commented);
}

/* A person's entry gets no comment of ours, unless a run without --run would otherwise drop it. Nor
 * may ours come between an entry and the comment that it shares with others. */
static bool wants_reasons(const Plan *plan, const Entry *entry, const Decision *decision) {
    return entry->reasons.count ||
           (entry_failed_at_run_time(&(Entry){.reasons = decision->reasons}, NULL) &&
            !shares_a_comment(plan, entry));
}

static void plan_entry(Plan *plan, const ResultSet *results, const char *name) {
    const Entry *entry = entries_find(&plan->entries, name);
    if (entry->pinned) {
        strlist_add(&plan->edit->pinned, name);
        return;
    }
    Decision decision = decide_entry(results, &plan->entries, name);
    if (decision.kind == DECISION_DROP)
        plan_remove(plan, name);
    else if (wants_reasons(plan, entry, &decision))
        plan_change(plan, name, &decision.reasons, NULL);
    if (decision.kind == DECISION_NOT_TRIED)
        plan_not_tried(plan, name, decision.why_not_tried);
    reasons_free(&decision.reasons);
}

static bool can_be_a_line(const char *name) {
    return line_kind(name) == LINE_ENTRY && !strpbrk(name, "\r\n");
}

static bool plan_new_entries(Plan *plan, const ResultSet *results, Error *error) {
    StrList names = {0};
    vec_each (run, &results->configurations)
        vec_each (name, &run->result->exclude)
            if (!entries_find(&plan->entries, *name))
                strlist_add(&names, *name);
    strlist_sort(&names);
    bool added = true;
    vec_each (name, &names) {
        Decision decision = decide_entry(results, &plan->entries, *name);
        if (decision.kind == DECISION_EXCLUDE && !can_be_a_line(*name))
            added = fail_input(error, "'%s' fails, but no line of %s can name it; rename it", *name,
                               plan->path);
        else if (decision.kind == DECISION_EXCLUDE)
            plan_add(plan, *name, &decision.reasons);
        reasons_free(&decision.reasons);
    }
    strlist_free(&names);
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

static bool check_accidental_entries(const ExcludeList *list, const Names *names, const char *path,
                                     Error *error) {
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

bool edit_check_lines(const ExcludeList *list, const Names *names, const char *path, Error *error) {
    return foreign_check(list, names, path, error) &&
           check_accidental_entries(list, names, path, error);
}

static Entries entries_as_meant(const ExcludeList *list, const Names *names) {
    ExcludeList corrected = entries_correct_spelling(list, names);
    Entries entries = entries_of(&corrected);
    list_free(&corrected);
    return entries;
}

bool edit_make(const ExcludeList *list, const ExcludeList *earlier, const ResultSet *results,
               const char *path, Edit *edit, Error *error) {
    *edit = (Edit){0};
    if (!foreign_check(list, &results->names, path, error))
        return false;
    ExcludeList corrected = entries_correct_spelling(list, &results->names);
    Plan plan = {path, entries_of(&corrected),
                 entries_as_meant(earlier ? earlier : list, &results->names), .edit = edit};
    vec_each (name, &plan.entries.names)
        plan_entry(&plan, results, *name);
    bool made = plan_new_entries(&plan, results, error);
    ExcludeList draft = plan_apply(&plan, &corrected);
    made = made && check_accidental_entries(&draft, &results->names, path, error);
    edit->list = with_guards(&draft, &results->names);
    edit_end_if_changed(edit, list);
    list_free(&corrected);
    list_free(&draft);
    return made;
}
