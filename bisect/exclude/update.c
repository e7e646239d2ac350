/* Gives each file the results of its configurations, and edits what the file holds by now. */
#include "bisect/exclude/update.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/categories/case_summary.h"
#include "bisect/exclude/diff.h"
#include "bisect/exclude/edit.h"
#include "bisect/exclude/edit_expectations.h"
#include "bisect/exclude/expectations.h"
#include "bisect/exclude/lint.h"

typedef struct {
    ExcludeFile *file;
    ExcludeList now;
    Edit edit;
    FileUpdate *record; /* in the result */
} Update;

/* A named configuration takes the result of its own name. One with no name takes them all. Release
 * the list with vec_free. */
static Results parts_for(const ExcludeConfiguration *own, Result *result) {
    Results whole = {&result, .count = 1}, parts = {0};
    vec_each_pointer (part, result->configurations.count ? &result->configurations : &whole)
        if (!own->name || str_equal(part->configuration, own->name))
            vec_push(&parts, part);
    return parts;
}

static bool add_results(const ExcludeConfiguration *own, Result *result, Error *error) {
    Results parts = parts_for(own, result);
    bool found = parts.count;
    vec_each_pointer (part, &parts) {
        cases_decide_exclusion(part, own->expectations != NULL);
        result_set_add(&own->file->results, part, own->compile_file ? SCOPE_RUN : SCOPE_ALL);
        if (own->compile_file)
            result_set_add(&own->compile_file->results, part, SCOPE_BUILD);
        if (own->expectations)
            result_set_add(&own->expectations->results, part, SCOPE_RUN);
    }
    vec_free(&parts);
    return found || fail_input(error, "no result is of the configuration \"%s\"; give its own too",
                               own->name ? own->name : "");
}

static bool describe(Update *update, Result *result, Error *error) {
    const char *path = update->file->path;
    char *before = list_bytes(&update->now), *at_start = list_bytes(&update->file->list);
    bool changed = !str_equal(before, update->file->next) || !path_exists(path);
    FileUpdate *record = update->record = mem_alloc(1, sizeof *record);
    *record = (FileUpdate){
        .path = str_dup(path),
        .diff = changed ? diff_unified(path, before, update->file->next, error) : NULL,
        .changed = optional_flag(changed),
        .written = FLAG_FALSE,
    };
    strlist_add_all(&record->added, &update->edit.added);
    strlist_add_all(&record->removed, &update->edit.removed);
    strlist_add_all(&record->not_tried, &update->edit.not_tried);
    strlist_add_all(&record->pinned, &update->edit.pinned);
    vec_push(&result->files, record);
    if (!str_equal(before, at_start))
        result_add_note(result, "%s was edited during the run; those edits are kept.", path);
    vec_each (note, &update->edit.notes)
        result_add_note(result, "%s", *note);
    free(before);
    free(at_start);
    return record->diff || !changed;
}

static bool prepare(Update *update, Result *result, Error *error) {
    ExcludeFile *file = update->file;
    if (!list_read(file->path, &update->now, error) ||
        !(file->of_cases ? edit_expectations : edit_make)(&update->now, &file->list, &file->results,
                                                          file->path, &update->edit, error))
        return false;
    file->next = list_bytes(&update->edit.list);
    return describe(update, result, error);
}

static bool draft_if_changed(const Update *update, Error *error) {
    ExcludeFile *file = update->file;
    return update->record->changed != FLAG_TRUE ||
           (folder_make_for(file->path, error) &&
            file_draft(file->path, file->next, strlen(file->next), &file->draft, error));
}

/* The filters are those of the expectations as they will be. */
static void write_filters(const ExcludeFiles *files, const Update *update, Result *result) {
    vec_each (own, &files->configurations) {
        Results parts = own->expectations == update->file ? parts_for(own, result) : (Results){0};
        vec_each_pointer (part, &parts) {
            KnownCases known = expectations_known(&update->edit.list, part->categories.count);
            cases_write_filters(part, &known);
            known_cases_free(&known);
        }
        vec_free(&parts);
    }
}

static void finish(Update *update, bool written) {
    const ExcludeFile *file = update->file;
    if (written && update->record->changed == FLAG_TRUE) {
        update->record->written = FLAG_TRUE;
        list_free(&update->now);
        list_parse(file->next, file->path, &update->now, &(Error){0});
    }
    if (update->record && file->of_cases)
        update->record->problems = expectations_lint(&update->now, &(Names){0});
    else if (update->record)
        update->record->problems = lint_list(&update->now, &file->results.names, false);
    list_free(&update->now);
    edit_free(&update->edit);
}

bool files_prepare(ExcludeFiles *files, Result *result, Error *error) {
    vec_each (configuration, &files->configurations)
        if (!add_results(configuration, result, error))
            return false;
    VEC(Update) updates = {0};
    vec_each_pointer (file, &files->all) {
        file->results.all_errors = files->all_errors;
        file->results.whole_matrix = files->whole_matrix;
        file->results.no_run = files->no_run;
        file->results.flakes = files->flakes;
        vec_push(&updates, (Update){.file = file});
    }
    bool ready = true;
    vec_each (update, &updates)
        ready = ready && prepare(update, result, error) &&
                (files->read_only || draft_if_changed(update, error));
    vec_each (update, &updates) {
        if (ready)
            write_filters(files, update, result);
        else
            file_draft_discard(&update->file->draft);
        finish(update, ready && !files->read_only);
    }
    vec_free(&updates);
    return ready;
}

bool files_commit(ExcludeFiles *files, Error *error) {
    vec_each_pointer (file, &files->all)
        if (!file_draft_commit(&file->draft, error))
            return false;
    return true;
}
