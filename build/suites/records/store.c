/* A version is the record, COMMAND-INPUTS.step, and its outputs, COMMAND-INPUTS.step.0 and so on.
 * Those are links to the build's own files, and so cost no room while they are current. They may
 * have been overwritten since, so their contents are checked on the way out. */
#include "build/suites/records/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

/* Enough for both ends of a search through history, and for its last few probes. */
enum { MOST_VERSIONS = 6 };

static char *folder_of(const StepStore *store, const KnownFile *output) {
    return str_format("%s/steps/%016" PRIx64, store->state, output->name);
}

static int newest_first(const void *left, const void *right) {
    int64_t one = file_time(*(char *const *)left), other = file_time(*(char *const *)right);
    return (one < other) - (one > other);
}

static StrList versions_in(const char *folder) {
    StrList names = folder_list(folder), paths = {0};
    vec_each (name, &names)
        if (str_ends(*name, ".step"))
            strlist_take(&paths, path_join(folder, *name));
    strlist_free(&names);
    if (paths.count)
        qsort(paths.items, paths.count, sizeof *paths.items, newest_first);
    return paths;
}

static char *output_path(const char *version, size_t index) {
    return str_format("%s.%zu", version, index);
}

static void remove_version(const char *version) {
    bool removed = true;
    for (size_t index = 0; removed; index++) {
        char *path = output_path(version, index);
        removed = unlink(path) == 0;
        free(path);
    }
    unlink(version);
}

/* From an earlier run, and no longer in any build. To keep those would make the store several times
 * as large as a nightly's build. */
static bool is_left_over(const StepStore *store, const char *version) {
    char *path = output_path(version, 0);
    struct stat record, output;
    bool in_use = lstat(path, &output) == 0 && output.st_nlink > 1;
    free(path);
    return !in_use && stat(version, &record) == 0 && record.st_mtime < store->started;
}

void store_put(const StepStore *store, const StepFiles *step, const StepRecord *record) {
    char *folder = folder_of(store, step->outputs.items[0]);
    char *version = str_format("%s/%016" PRIx64 "-%016" PRIx64 ".step", folder, record->command,
                               record->inputs);
    StrList versions = versions_in(folder);
    for (size_t i = 0; i < versions.count; i++)
        if (i + 1 >= MOST_VERSIONS || str_equal(versions.items[i], version) ||
            is_left_over(store, versions.items[i]))
            remove_version(versions.items[i]);
    Error ignored = {0};
    bool kept = folder_make(folder, &ignored) && step_record_write(version, record, &ignored);
    for (size_t i = 0; kept && i < step->outputs.count; i++) {
        const char *output = step->outputs.items[i]->path;
        char *path = output_path(version, i);
        /* A hard link cannot reach another file system. */
        kept = link(output, path) == 0 || symlink(output, path) == 0;
        free(path);
    }
    strlist_free(&versions);
    free(version);
    free(folder);
}

static bool restore_output(BuildContext *build, const char *from, const KnownFile *output,
                           const RecordedOutput *recorded) {
    char *draft = str_format("%s.ctsbisect-new", output->path);
    bool copied = file_copy(from, draft, &(Error){0}) && chmod(draft, recorded->mode) == 0 &&
                  rename(draft, output->path) == 0;
    unlink(draft);
    free(draft);
    files_refresh(build->files);
    return copied && files_contents(build->files, files_get(build->files, output->path)) ==
                         recorded->contents;
}

static bool restore_version(BuildContext *build, const char *version, const StepFiles *step,
                            const StepRecord *record) {
    bool restored = record->outputs.count == step->outputs.count;
    for (size_t i = 0; restored && i < step->outputs.count; i++) {
        char *from = output_path(version, i);
        restored = restore_output(build, from, step->outputs.items[i], &record->outputs.items[i]);
        free(from);
    }
    if (restored)
        utimensat(AT_FDCWD, version, NULL, 0);
    else
        remove_version(version);
    return restored;
}

bool store_restore(const StepStore *store, BuildContext *build, const StepFiles *step,
                   StepRecord *found) {
    char *folder = folder_of(store, step->outputs.items[0]);
    char *command = str_format("%016" PRIx64, step->command);
    StrList versions = versions_in(folder);
    bool restored = false;
    for (size_t i = 0; !restored && i < versions.count; i++) {
        if (!str_starts(path_name(versions.items[i]), command))
            continue;
        *found = step_record_read(versions.items[i]);
        restored = found->state == RECORD_PASSED &&
                   found->inputs == step_files_hash(build, step, found) &&
                   restore_version(build, versions.items[i], step, found);
        if (!restored)
            step_record_free(found);
    }
    strlist_free(&versions);
    free(command);
    free(folder);
    return restored;
}

StepRecord store_latest(const StepStore *store, const KnownFile *output) {
    char *folder = folder_of(store, output);
    StrList versions = versions_in(folder);
    StepRecord record = versions.count ? step_record_read(versions.items[0]) : (StepRecord){0};
    strlist_free(&versions);
    free(folder);
    return record;
}
