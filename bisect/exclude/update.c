/* Gives each file the results of its configurations, edits what the file holds by now, and writes
 * the files only when all of them could be edited. */
#include "bisect/exclude/update.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/exclude/diff.h"
#include "bisect/exclude/edit.h"
#include "bisect/exclude/lint.h"
#include "bisect/result/query.h"

typedef struct {
    const ExcludeFile *file;
    ExcludeList now;
    Edit edit;
    char *bytes;
    FileUpdate *record; /* in the result */
} Update;

/* A named configuration takes the result of its own name. One with no name takes them all. */
static bool add_results(const ExcludeConfiguration *own, const Result *result, Error *error) {
    ResultRefs parts = configurations_of(result);
    bool found = false;
    vec_each_pointer (part, &parts) {
        if (own->name && !str_equal(part->configuration, own->name))
            continue;
        result_set_add(&own->file->results, part, own->compile_file ? SCOPE_RUN : SCOPE_ALL);
        if (own->compile_file)
            result_set_add(&own->compile_file->results, part, SCOPE_BUILD);
        found = true;
    }
    vec_free(&parts);
    return found || fail_input(error, "no result is of the configuration \"%s\"; give its own too",
                               own->name ? own->name : "");
}

static bool describe(Update *update, Result *result, Error *error) {
    const char *path = update->file->path;
    char *before = list_bytes(&update->now), *at_start = list_bytes(&update->file->list);
    bool changed = !str_equal(before, update->bytes) || !path_exists(path);
    FileUpdate *record = update->record = mem_alloc(1, sizeof *record);
    *record = (FileUpdate){
        .path = str_dup(path),
        .diff = changed ? diff_unified(path, before, update->bytes, error) : NULL,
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
    const ExcludeFile *file = update->file;
    if (!list_read(file->path, &update->now, error) ||
        !edit_make(&update->now, &file->list, &file->results, file->path, &update->edit, error))
        return false;
    update->bytes = list_bytes(&update->edit.list);
    return describe(update, result, error);
}

static bool write_if_changed(Update *update, Error *error) {
    const char *path = update->file->path;
    if (update->record->changed != FLAG_TRUE)
        return true;
    if (!folder_make_for(path, error) ||
        !file_replace(path, update->bytes, strlen(update->bytes), error))
        return false;
    update->record->written = FLAG_TRUE;
    list_free(&update->now);
    return list_parse(update->bytes, path, &update->now, error);
}

static void finish(Update *update) {
    if (update->record)
        update->record->problems = lint_list(&update->now, &update->file->results.names, false);
    list_free(&update->now);
    edit_free(&update->edit);
    free(update->bytes);
}

bool files_update(ExcludeFiles *files, Result *result, Error *error) {
    vec_each (configuration, &files->configurations)
        if (!add_results(configuration, result, error))
            return false;
    VEC(Update) updates = {0};
    vec_each_pointer (file, &files->all) {
        file->results.all_errors = files->all_errors;
        file->results.flakes = files->flakes;
        file->results.whole_matrix = files->whole_matrix;
        vec_push(&updates, (Update){.file = file});
    }
    bool updated = true;
    vec_each (update, &updates)
        updated = updated && prepare(update, result, error);
    vec_each (update, &updates) {
        updated = updated && (files->read_only || write_if_changed(update, error));
        finish(update);
    }
    vec_free(&updates);
    return updated;
}
