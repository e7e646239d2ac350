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

static const char *const FILES[] = {"journal.jsonl", "journal.jsonl.ctsbisect-new"};
/* They hold command lines and variables, and so are for their owner alone. */
static const char *const FOLDERS[] = {"results", "logs",       "work",  "scratch",
                                      "lanes",   "toolchains", "steps", "checkouts"};
/* This file says that the folder is ours. By convention, its first line also makes backup tools
 * skip the folder. So one that holds files of the user's gets SHARED_MARK instead. */
static const char MARK[] = "CACHEDIR.TAG", SHARED_MARK[] = ".ctsbisect-state";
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

static bool remove_in(const char *folder, const char *name, Error *error) {
    char *path = path_join(folder, name);
    bool removed = folder_remove(path, error);
    free(path);
    return removed;
}

static StrList entry_names(void) {
    StrList names = {0};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        strlist_add(&names, FILES[i]);
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        strlist_add(&names, FOLDERS[i]);
    return names;
}

static bool is_state_folder(const char *folder) {
    return holds(folder, MARK, MARK_TEXT) || holds(folder, SHARED_MARK, MARK_TEXT);
}

static bool set_mark(const char *folder, bool shared, Error *error) {
    const char *right = shared ? SHARED_MARK : MARK, *wrong = shared ? MARK : SHARED_MARK;
    return (holds(folder, right, MARK_TEXT) || put(folder, right, MARK_TEXT, error)) &&
           (!holds(folder, wrong, MARK_TEXT) || remove_in(folder, wrong, error));
}

static bool adopt(const char *folder, Error *error) {
    StrList ours = entry_names(), names = folder_list(folder);
    strlist_add_words(&ours, MARK, SHARED_MARK, NULL);
    bool known = is_state_folder(folder), shared = false, usable = true;
    vec_each (name, &names) {
        shared |= !strlist_has(&ours, *name) &&
                  !(str_equal(*name, IGNORE) && holds(folder, IGNORE, IGNORE_TEXT));
        if (usable && !known && strlist_has(&ours, *name))
            usable = fail_input(error,
                                "%s is no state folder, and its %s would be overwritten; give "
                                "--state a folder of its own",
                                folder, *name);
    }
    usable = usable && set_mark(folder, shared, error) &&
             (names.count || put(folder, IGNORE, IGNORE_TEXT, error));
    strlist_free(&names);
    strlist_free(&ours);
    return usable;
}

static bool make_folders(const char *folder, Error *error) {
    bool made = true;
    for (size_t i = 0; made && i < COUNT_OF(FOLDERS); i++) {
        char *path = path_join(folder, FOLDERS[i]);
        made = folder_make(path, error) && file_make_private(path, error);
        free(path);
    }
    return made;
}

static void remove_empty_folders(const char *folder) {
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++) {
        char *path = path_join(folder, FOLDERS[i]);
        rmdir(path);
        free(path);
    }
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
    StrList names = entry_names();
    vec_each (name, &names) {
        char *path = path_join(folder, *name);
        size += folder_size(path);
        free(path);
    }
    strlist_free(&names);
    return size;
}

bool state_check_size(const State *state, uint64_t limit, Error *error) {
    const char *folder = state->folder;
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
    return folder_remove(state->scratch, error) && make_folders(state->folder, error) &&
           open_logs(state, error) && state_check_size(state, limit, error);
}

void state_close(State *state) {
    if (state->logs)
        rmdir(state->logs); /* if nothing failed */
    if (state->scratch) {
        folder_remove(state->scratch, &(Error){0});
        remove_empty_folders(state->folder);
    }
    if (state->lock >= 0)
        close(state->lock);
    free(state->folder);
    free(state->journal);
    free(state->scratch);
    free(state->logs);
}

bool state_clean(const char *folder, uint64_t *freed, Error *error) {
    *freed = 0;
    if (!path_exists(folder))
        return true;
    if (!is_state_folder(folder))
        return fail_input(error, "%s is no state folder of ctsbisect, so nothing was removed",
                          folder);
    int lock = lock_folder(folder, error);
    if (lock < 0)
        return false;
    *freed = size_of_ours(folder);
    bool removed = true;
    StrList names = entry_names();
    vec_each (name, &names)
        removed = remove_in(folder, *name, error) && removed;
    strlist_free(&names);
    removed = removed &&
              (!holds(folder, IGNORE, IGNORE_TEXT) || remove_in(folder, IGNORE, error)) &&
              remove_in(folder, SHARED_MARK, error) &&
              (!holds(folder, MARK, MARK_TEXT) || remove_in(folder, MARK, error));
    rmdir(folder); /* unless the user keeps things there */
    close(lock);
    return removed;
}
