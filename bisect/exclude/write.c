/* A new exclude file is made by editing an empty list, so it looks like an updated one. */
#include "bisect/exclude/write.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/exclude/edit.h"
#include "bisect/result/query.h"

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

/* When -o names the filter that the build was configured with, the categories that it leaves out
 * were never tried, so their entries stay. */
static ExcludeList filtered_entries(const ExcludeList *old, const Result *result) {
    ExcludeList kept = list_like(old);
    Entries entries = entries_of(old);
    vec_each_pointer (category, &result->categories) {
        const Entry *entry = category->name ? entries_find(&entries, category->name) : NULL;
        if (!entry || category->status != CATEGORY_FILTERED)
            continue;
        StrList comments = reasons_comments(&entry->reasons);
        vec_each (comment, &comments)
            list_add(&kept, *comment, 0);
        list_add(&kept, category->name, 0);
        strlist_free(&comments);
    }
    entries_free(&entries);
    return kept;
}

static bool write_edited(const char *path, const ExcludeList *start, const Result *result,
                         Error *error) {
    ResultSet results = {0};
    ResultRefs parts = configurations_of(result);
    vec_each_pointer (part, &parts)
        result_set_add(&results, part, SCOPE_ALL);
    vec_free(&parts);
    Edit edit;
    bool written = edit_make(start, NULL, &results, path, &edit, error);
    char *bytes = list_bytes(&edit.list);
    written =
        written && folder_make_for(path, error) && file_replace(path, bytes, strlen(bytes), error);
    free(bytes);
    edit_free(&edit);
    result_set_free(&results);
    return written;
}

bool exclude_write_new(const char *path, const Result *result, Error *error) {
    if (result->status == RESULT_INCONCLUSIVE)
        return true;
    ExcludeList old = {0};
    bool written = read_replaceable(path, &old, error);
    ExcludeList start = filtered_entries(&old, result);
    written = written && write_edited(path, &start, result, error);
    list_free(&start);
    list_free(&old);
    return written;
}
