#include "bisect/regression/edited_files.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/git/changes.h"

enum { MOST_COMMITS_READ = 1000 };

typedef struct {
    char *path;
    double work;
} EditedFile;

typedef VEC(EditedFile *) EditedFiles;

/* A commit's work is shared among its files, so that a sweep over the whole tree says little. */
static void add_commit(EditedFiles *files, Map *by_path, const ChangeList *changes) {
    vec_each (change, changes) {
        EditedFile *file = map_get(by_path, change->path);
        if (!file) {
            file = mem_alloc(1, sizeof *file);
            file->path = str_dup(change->path);
            map_put(by_path, change->path, file);
            vec_push(files, file);
        }
        file->work += 1 / (double)changes->count;
    }
}

static int most_work_first(const void *left, const void *right) {
    const EditedFile *one = *(EditedFile *const *)left, *other = *(EditedFile *const *)right;
    if (one->work != other->work)
        return one->work > other->work ? -1 : 1;
    return strcmp(one->path, other->path);
}

StrList edited_files(const Candidates *candidates, const char *checkout) {
    EditedFiles files = {0};
    Map by_path = {0};
    for (size_t at = candidates->count - 1;
         at >= candidates->old_count && candidates->count - at <= MOST_COMMITS_READ; at--) {
        ChangeList changes = {0};
        changes_own(candidates->repo, candidates->range, at, &changes);
        add_commit(&files, &by_path, &changes);
        changes_free(&changes);
    }
    if (files.count)
        qsort(files.items, files.count, sizeof(EditedFile *), most_work_first);
    StrList paths = {0};
    char *root = path_join(checkout, str_or(candidates->inner_path, "."));
    vec_each_pointer (file, &files) {
        strlist_take(&paths, path_join(root, file->path));
        path_normalise(paths.items[paths.count - 1]);
        free(file->path);
    }
    free(root);
    map_free(&by_path, free);
    vec_free(&files);
    return paths;
}
