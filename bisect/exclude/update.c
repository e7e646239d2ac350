/* Gives each file the results of its configurations, edits what the file holds by now, and writes
 * the files only when all of them could be edited. */
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/exclude/diff.h"
#include "bisect/exclude/edit.h"
#include "bisect/exclude/files.h"
#include "bisect/exclude/lint.h"
#include "bisect/result/result.h"

typedef struct {
    const ExcludeFile *file;
    ExcludeList now;
    Edit edit;
    char *bytes;
    cJSON *record; /* in the result */
} Update;

static void add_witness(ExcludeFiles *files, const Options *own, const cJSON *result) {
    jury_add(&files_find(files, own->exclude_file)->jury, result,
             own->compile_exclude ? HOLDS_RUN : HOLDS_ALL);
    if (own->compile_exclude)
        jury_add(&files_find(files, own->compile_exclude)->jury, result, HOLDS_BUILD);
}

/* A configuration takes the result of its own name; options with no name take them all. */
static bool add_witnesses(ExcludeFiles *files, const Options *own, const cJSON *result,
                          Error *error) {
    const cJSON *parts = json_get(result, "configurations");
    bool found = false;
    for (const cJSON *part = parts ? json_first(parts) : result; part;
         part = parts ? part->next : NULL)
        if (!own->configuration ||
            str_equal(json_text(part, "configuration"), own->configuration)) {
            add_witness(files, own, part);
            found = true;
        }
    return found || fail_input(error, "no result is of the configuration \"%s\"; give its own too",
                               own->configuration ? own->configuration : "");
}

static bool describe(Update *update, cJSON *result, Error *error) {
    const char *path = update->file->path;
    char *before = list_bytes(&update->now), *at_start = list_bytes(&update->file->list);
    bool changed = !str_equal(before, update->bytes) || !path_exists(path);
    char *diff = changed ? diff_unified(path, before, update->bytes, error) : NULL;
    cJSON *record = update->record = json_push(json_array_at(result, "files"), json_object());
    json_set_text(record, "path", path);
    json_set_flag(record, "changed", changed);
    json_set_flag(record, "written", false);
    json_set_strings(record, "added", &update->edit.added);
    json_set_strings(record, "removed", &update->edit.removed);
    json_set_strings(record, "not_tried", &update->edit.not_tried);
    json_set_strings(record, "pinned", &update->edit.pinned);
    json_set_text(record, "diff", diff);
    if (!str_equal(before, at_start))
        result_add_note(result, "%s was edited during the run; those edits are kept.", path);
    vec_each (note, &update->edit.notes)
        result_add_note(result, "%s", *note);
    bool described = diff || !changed;
    free(diff);
    free(before);
    free(at_start);
    return described;
}

static bool prepare(Update *update, cJSON *result, Error *error) {
    const ExcludeFile *file = update->file;
    if (!list_read(file->path, &update->now, error) ||
        !edit_make(&update->now, &file->list, &file->jury, file->path, &update->edit, error))
        return false;
    update->bytes = list_bytes(&update->edit.list);
    return describe(update, result, error);
}

static bool write_if_changed(Update *update, Error *error) {
    const char *path = update->file->path;
    if (!json_flag(update->record, "changed"))
        return true;
    if (!folder_make_for(path, error) ||
        !file_replace(path, update->bytes, strlen(update->bytes), error))
        return false;
    json_set_flag(update->record, "written", true);
    list_free(&update->now);
    return list_parse(update->bytes, path, &update->now, error);
}

static void finish(Update *update) {
    if (update->record)
        json_set(update->record, "problems",
                 lint_list(&update->now, &update->file->jury.names, false));
    list_free(&update->now);
    edit_free(&update->edit);
    free(update->bytes);
}

bool files_update(const Options *options, ExcludeFiles *files, cJSON *result, Error *error) {
    for (size_t i = 0; i < configuration_count(options); i++)
        if (!add_witnesses(files, configuration_at(options, i), result, error))
            return false;
    VEC(Update) updates = {0};
    vec_each (file, files) {
        file->jury.all_errors = options->all_errors;
        file->jury.whole_matrix = options->matrix;
        vec_push(&updates, (Update){.file = file});
    }
    bool updated = true;
    vec_each (update, &updates)
        updated = updated && prepare(update, result, error);
    vec_each (update, &updates) {
        updated = updated && (options->check || write_if_changed(update, error));
        finish(update);
    }
    vec_free(&updates);
    return updated;
}
