/* An entry is a folder with the prefix and, written last, a mark that says how its build ended. The
 * mark's time is when the entry was last used. */
#include "bisect/regression/toolchain_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/str.h"

/* A prefix such as /usr is too large to read whole. */
enum { MOST_DIGESTED = 50000 };

static void digest_file(Digester *digester, const char *path, bool exact,
                        const struct stat *status) {
    if (exact) {
        DIGEST_ADD(digester, key_identity(path));
        return;
    }
    DIGEST_ADD(digester, key_text(path_name(path)), key_number(status->st_size),
               key_number(status->st_mtim.tv_sec));
}

/* The folders are read level by level, so that bin and lib are read before the limit is reached.
 * Python's caches come and go as tools run. */
Digest installation_digest(const char *prefix, bool exact) {
    Digester digester = {0};
    StrList paths = {0};
    strlist_add(&paths, prefix);
    for (size_t at = 0; at < paths.count; at++) {
        const char *path = paths.items[at];
        struct stat status;
        if ((at ? lstat(path, &status) : stat(path, &status)) != 0)
            continue;
        if (!S_ISDIR(status.st_mode)) {
            digest_file(&digester, path, exact, &status);
            continue;
        }
        StrList names = paths.count < MOST_DIGESTED ? folder_list(path) : (StrList){0};
        vec_each (name, &names)
            if (!str_equal(*name, "__pycache__"))
                strlist_take(&paths, path_join(path, *name));
        strlist_free(&names);
    }
    strlist_free(&paths);
    return digester_finish(&digester);
}

char *toolchain_cache_entry(const ToolchainCache *cache, const char *commit) {
    return str_format("%s-%.10s", commit, cache->recipe.hex);
}

char *toolchain_cache_prefix(const ToolchainCache *cache, const char *entry) {
    return str_format("%s/%s/prefix", cache->folder, entry);
}

static char *mark_path(const ToolchainCache *cache, const char *entry) {
    return str_format("%s/%s/built.json", cache->folder, entry);
}

static cJSON *read_mark(const ToolchainCache *cache, const char *entry) {
    char *path = mark_path(cache, entry);
    cJSON *mark = json_read(path, MEGABYTES(1), &(Error){0});
    free(path);
    return mark;
}

ToolchainStatus toolchain_cache_status(const ToolchainCache *cache, const char *entry) {
    if (strlist_has(&cache->building, entry))
        return TOOLCHAIN_BUILDING;
    cJSON *mark = read_mark(cache, entry);
    char *prefix = toolchain_cache_prefix(cache, entry);
    ToolchainStatus status = TOOLCHAIN_ABSENT;
    if (json_flag(mark, "failed"))
        status = TOOLCHAIN_UNBUILDABLE;
    else if (mark && str_equal(json_text(mark, "files"), installation_digest(prefix, false).hex))
        status = TOOLCHAIN_INSTALLED;
    free(prefix);
    cJSON_Delete(mark);
    return status;
}

bool toolchain_cache_is_clean(const ToolchainCache *cache, const char *entry) {
    cJSON *mark = read_mark(cache, entry);
    bool clean = json_flag(mark, "clean");
    cJSON_Delete(mark);
    return clean;
}

StrList toolchain_cache_commits(const ToolchainCache *cache) {
    StrList entries = folder_list(cache->folder), commits = {0};
    char *suffix = toolchain_cache_entry(cache, "");
    vec_each (entry, &entries) {
        cJSON *mark = str_ends(*entry, suffix) ? read_mark(cache, *entry) : NULL;
        if (mark)
            strlist_take(&commits, str_slice(*entry, strlen(*entry) - strlen(suffix)));
        cJSON_Delete(mark);
    }
    free(suffix);
    strlist_free(&entries);
    return commits;
}

void toolchain_cache_hold(ToolchainCache *cache, const char *entry) {
    char *path = mark_path(cache, entry);
    utimensat(AT_FDCWD, path, NULL, 0); /* there is no mark before the first build */
    strlist_add(&cache->held, entry);
    free(path);
}

static void remove_one(StrList *entries, const char *entry) {
    vec_each (item, entries)
        if (str_equal(*item, entry)) {
            str_set(item, entries->items[--entries->count]);
            entries->items[entries->count] = NULL;
            return;
        }
}

void toolchain_cache_release(ToolchainCache *cache, const char *entry) {
    remove_one(&cache->held, entry);
}

/* The mark goes first, so that a kill leaves nothing that looks whole. */
static bool evict(const ToolchainCache *cache, const char *entry, Error *error) {
    char *mark = mark_path(cache, entry), *folder = path_join(cache->folder, entry);
    bool removed = folder_remove(mark, error) && folder_remove(folder, error);
    free(folder);
    free(mark);
    return removed;
}

bool toolchain_cache_begin(ToolchainCache *cache, const char *entry, Error *error) {
    strlist_add(&cache->building, entry);
    char *prefix = toolchain_cache_prefix(cache, entry);
    bool begun = evict(cache, entry, error) && folder_make(prefix, error);
    free(prefix);
    return begun;
}

/* The installed files must be on the disk before the mark is. */
static bool flush(const char *prefix, Error *error) {
    int folder = open(prefix, O_RDONLY | O_CLOEXEC);
    bool flushed = (folder >= 0 && syncfs(folder) == 0) || fail_errno(error, "write", prefix);
    if (folder >= 0)
        close(folder);
    return flushed;
}

bool toolchain_cache_finish(ToolchainCache *cache, const char *entry, ToolchainStatus status,
                            bool clean, Error *error) {
    remove_one(&cache->building, entry);
    if (status == TOOLCHAIN_ABSENT)
        return evict(cache, entry, error);
    bool installed = status == TOOLCHAIN_INSTALLED;
    char *prefix = toolchain_cache_prefix(cache, entry), *path = mark_path(cache, entry);
    cJSON *mark = json_object();
    bool ready = installed ? flush(prefix, error) : folder_remove(prefix, error);
    if (installed) {
        json_set_text(mark, "files", installation_digest(prefix, false).hex);
        json_set_number(mark, "bytes", (double)folder_size(prefix));
    } else {
        json_set_flag(mark, "failed", true);
    }
    json_set_flag(mark, "clean", clean);
    bool finished = ready && json_write(path, mark, error) && toolchain_cache_trim(cache, error);
    cJSON_Delete(mark);
    free(path);
    free(prefix);
    return finished;
}

typedef struct {
    const char *name;
    int64_t used; /* 0 without a mark */
    uint64_t bytes;
} Entry;

static int compare_use(const void *left, const void *right) {
    int64_t first = ((const Entry *)left)->used, second = ((const Entry *)right)->used;
    return (first > second) - (first < second);
}

bool toolchain_cache_trim(const ToolchainCache *cache, Error *error) {
    StrList names = folder_list(cache->folder);
    Entry *entries = mem_alloc(names.count + 1, sizeof *entries);
    uint64_t total = 0;
    for (size_t i = 0; i < names.count; i++) {
        char *path = mark_path(cache, names.items[i]);
        cJSON *mark = read_mark(cache, names.items[i]);
        entries[i] =
            (Entry){names.items[i], file_time(path), (uint64_t)json_number(mark, "bytes", 0)};
        total += entries[i].bytes;
        cJSON_Delete(mark);
        free(path);
    }
    qsort(entries, names.count, sizeof *entries, compare_use);
    bool trimmed = true;
    for (const Entry *entry = entries; entry->name && trimmed; entry++)
        if ((!entry->used || (total > cache->cap && entry->bytes)) &&
            !strlist_has(&cache->held, entry->name)) {
            trimmed = evict(cache, entry->name, error);
            total -= entry->bytes;
        }
    free(entries);
    strlist_free(&names);
    return trimmed;
}

void toolchain_cache_free(ToolchainCache *cache) {
    free(cache->folder);
    strlist_free(&cache->held);
    strlist_free(&cache->building);
}
