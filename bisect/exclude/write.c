/* A new list is an edit of an empty one. */
#include "bisect/exclude/write.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/exclude/edit.h"
#include "bisect/result/result.h"

bool exclude_is_stream(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

bool exclude_check_writable(const char *path, Error *error) {
    if (path_is_folder(path) || str_ends(path, "/") || !*path)
        return fail_input(error, "'%s' is no file; name the exclude file itself", path);
    if (path_exists(path) && access(path, W_OK) != 0)
        return fail_errno(error, "write", path);
    if (exclude_is_stream(path))
        return true;
    char *folder = path_absolute(path);
    do
        str_set(&folder, path_folder(folder));
    while (!path_exists(folder));
    bool writable = path_is_folder(folder)
                        ? access(folder, W_OK) == 0 || fail_errno(error, "write", path)
                        : fail_input(error, "cannot write %s: %s is no folder", path, folder);
    free(folder);
    return writable;
}

static bool read_replaceable(const char *path, ExcludeList *list, Error *error) {
    if (!exclude_check_writable(path, error) ||
        !(exclude_is_stream(path) || list_read(path, list, error)))
        return false;
    vec_each (line, &list->lines)
        if (line->kind == LINE_COMMENT || line->kind == LINE_PIN ||
            (line->kind == LINE_ENTRY && strstr(line->text, " #")))
            return fail_input(error,
                              "%s:%zu: -o would destroy this %s; `ctsbisect exclude %s` updates "
                              "the file and keeps it",
                              path, line->number, line->kind == LINE_PIN ? "pin" : "comment", path);
    return true;
}

bool exclude_check_new(const char *path, Error *error) {
    ExcludeList list = {0};
    bool replaceable = read_replaceable(path, &list, error);
    list_free(&list);
    return replaceable;
}

/* With -o on a build's own filter, what that filter left out was never tried. */
static ExcludeList filtered_entries(const ExcludeList *old, const cJSON *result) {
    ExcludeList kept = list_like(old);
    Entries entries = entries_of(old);
    json_each (category, json_get(result, "categories")) {
        const char *name = json_text_or(category, "name", "");
        const Entry *entry = entries_find(&entries, name);
        if (!entry || !str_equal(json_text(category, "status"), "filtered"))
            continue;
        StrList comments = reasons_comments(&entry->reasons);
        vec_each (comment, &comments)
            list_add(&kept, *comment, 0);
        list_add(&kept, name, 0);
        strlist_free(&comments);
    }
    entries_free(&entries);
    return kept;
}

static bool write_edited(const char *path, const ExcludeList *start, const cJSON *result,
                         Error *error) {
    Jury jury = {0};
    const cJSON *configurations = json_get(result, "configurations");
    json_each (part, configurations)
        jury_add(&jury, part, HOLDS_ALL);
    if (!configurations)
        jury_add(&jury, result, HOLDS_ALL);
    Edit edit;
    bool written = edit_make(start, NULL, &jury, path, &edit, error);
    char *bytes = list_bytes(&edit.list);
    written =
        written && folder_make_for(path, error) && file_replace(path, bytes, strlen(bytes), error);
    free(bytes);
    edit_free(&edit);
    jury_free(&jury);
    return written;
}

bool exclude_write_new(const char *path, const cJSON *result, Error *error) {
    if (result_is_inconclusive(result))
        return true;
    ExcludeList old = {0};
    bool written = read_replaceable(path, &old, error);
    ExcludeList start = filtered_entries(&old, result);
    written = written && write_edited(path, &start, result, error);
    list_free(&start);
    list_free(&old);
    return written;
}
