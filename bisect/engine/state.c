/* The state folder may be one that the user has other files in, so only the entries that are
 * listed here are ever measured or removed. */
#include "bisect/engine/state.h"

#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"
#include "build/process/lock.h"
#include "build/process/processes.h"

static const char *const ENTRIES[] = {"journal.jsonl", "journal.jsonl.ctsbisect-new",
                                      "results",       "logs",
                                      "work",          "scratch",
                                      "checkouts",     "lanes",
                                      "toolchains"};
/* The first line is the convention by which backup tools skip a folder. */
static const char MARK[] = "CACHEDIR.TAG";
static const char MARK_TEXT[] =
    "Signature: 8a477f597d28d172789f06886806bc55\n# The state of ctsbisect.\n";
static const char IGNORE[] = ".gitignore", IGNORE_TEXT[] = "# The state of ctsbisect.\n*\n";
static const char JOB_MARK[] = "CTSBISECT_RUN";

enum { LOG_FOLDERS_KEPT = 20 };

static bool holds(const char *folder, const char *name, const char *text) {
    char *path = path_join(folder, name), *found = file_contents(path, MEGABYTES(1));
    bool same = str_equal(found, text);
    free(found);
    free(path);
    return same;
}

static bool put(const char *folder, const char *name, const char *text, Error *error) {
    char *path = path_join(folder, name);
    bool written = file_replace(path, text, strlen(text), error);
    free(path);
    return written;
}

static bool adopt(const char *folder, Error *error) {
    if (holds(folder, MARK, MARK_TEXT))
        return true;
    for (size_t i = 0; i <= COUNT_OF(ENTRIES); i++) {
        const char *name = i < COUNT_OF(ENTRIES) ? ENTRIES[i] : MARK;
        if (path_exists_in(folder, name))
            return fail_input(error,
                              "%s is no state folder, and its %s would be overwritten; give "
                              "--state a folder of its own",
                              folder, name);
    }
    StrList names = folder_list(folder);
    bool empty = !names.count;
    strlist_free(&names);
    return put(folder, MARK, MARK_TEXT, error) &&
           (!empty || put(folder, IGNORE, IGNORE_TEXT, error));
}

/* Jobs inherit a mark, by which the next run finds any whose supervisor was killed with us. A
 * scratch folder is left only by a run that was killed. */
static void end_leftover_processes(const State *state) {
    Digest mark = digest_of(state->folder);
    char *variable = str_format("%s=%s", JOB_MARK, mark.hex);
    if (path_exists(state->scratch))
        processes_kill_marked(variable);
    setenv(JOB_MARK, mark.hex, true);
    free(variable);
}

static bool is_cited(const State *state, const char *logs_name) {
    char *needle = str_format("logs/%s/", logs_name),
         *results = path_join(state->folder, "results");
    bool cited = file_mentions(state->journal, needle);
    StrList names = folder_list(results);
    vec_each (name, &names) {
        char *path = path_join(results, *name);
        cited = cited || file_mentions(path, needle);
        free(path);
    }
    strlist_free(&names);
    free(results);
    free(needle);
    return cited;
}

static bool open_logs(State *state, Error *error) {
    char *all = path_join(state->folder, "logs");
    StrList names = folder_list(all);
    unsigned long newest = 0;
    for (size_t i = 0; i < names.count; i++) {
        char *path = path_join(all, names.items[i]);
        unsigned long number = strtoul(names.items[i], NULL, 10);
        newest = number > newest ? number : newest;
        if (number && i + LOG_FOLDERS_KEPT < names.count && !is_cited(state, names.items[i]))
            folder_remove(path, &(Error){0});
        free(path);
    }
    state->logs = str_format("%s/%04lu", all, newest + 1);
    strlist_free(&names);
    free(all);
    return folder_make(state->logs, error);
}

static uint64_t size_of_ours(const char *folder) {
    uint64_t size = 0;
    for (size_t i = 0; i < COUNT_OF(ENTRIES); i++) {
        char *path = path_join(folder, ENTRIES[i]);
        size += folder_size(path);
        free(path);
    }
    return size;
}

static bool check_size(const char *folder, uint64_t limit, Error *error) {
    uint64_t size = limit ? size_of_ours(folder) : 0;
    return size <= limit ||
           fail_input(error,
                      "%s holds %s, over the limit of %s; run `ctsbisect clean`, or raise "
                      "--max-state-size",
                      folder, size_show(size).text, size_show(limit).text);
}

bool state_open(State *state, const char *folder, uint64_t limit, Error *error) {
    *state = (State){.folder = path_absolute(folder), .lock = -1};
    state->journal = path_join(state->folder, "journal.jsonl");
    if (!folder_make(state->folder, error) ||
        (state->lock = lock_folder(state->folder, error)) < 0 || !adopt(state->folder, error))
        return false;
    state->scratch = path_join(state->folder, "scratch");
    end_leftover_processes(state);
    return folder_remove(state->scratch, error) && folder_make(state->scratch, error) &&
           open_logs(state, error) && check_size(state->folder, limit, error);
}

void state_close(State *state) {
    if (state->logs)
        rmdir(state->logs); /* if nothing failed */
    if (state->scratch)
        folder_remove(state->scratch, &(Error){0});
    if (state->lock >= 0)
        close(state->lock);
    free(state->folder);
    free(state->journal);
    free(state->scratch);
    free(state->logs);
}

static bool remove_in(const char *folder, const char *name, Error *error) {
    char *path = path_join(folder, name);
    bool removed = folder_remove(path, error);
    free(path);
    return removed;
}

bool state_clean(const char *folder, uint64_t *freed, Error *error) {
    *freed = 0;
    if (!path_exists(folder))
        return true;
    if (!holds(folder, MARK, MARK_TEXT))
        return fail_input(error, "%s is no state folder of ctsbisect, so nothing was removed",
                          folder);
    int lock = lock_folder(folder, error);
    if (lock < 0)
        return false;
    *freed = size_of_ours(folder);
    bool removed = true;
    for (size_t i = 0; i < COUNT_OF(ENTRIES); i++)
        removed = remove_in(folder, ENTRIES[i], error) && removed;
    removed = removed &&
              (!holds(folder, IGNORE, IGNORE_TEXT) || remove_in(folder, IGNORE, error)) &&
              remove_in(folder, MARK, error);
    rmdir(folder); /* unless the user keeps things there */
    close(lock);
    return removed;
}
