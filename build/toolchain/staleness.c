/* Works out until when outputs were made by other tools. Where the file system shows when a changed
 * tool arrived, what was built since is kept: a nightly installs its compiler, builds for hours and
 * only then asks us. Where it does not, everything so far is stale. */
#include <limits.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "build/toolchain/inventory.h"

enum { MOST_LINKS = 16 };

static int64_t later(int64_t left, int64_t right) {
    return left > right ? left : right;
}

static int64_t arrival(const char *path, const char *build, unsigned links);

static int64_t arrival_of_target(const char *link, const char *build, unsigned links) {
    char target[PATH_MAX] = "";
    if (links == MOST_LINKS || readlink(link, target, sizeof target - 1) < 0)
        return 0;
    char *folder = path_folder(link), *path = path_join(folder, target);
    int64_t time = arrival(path, build, links + 1);
    free(path);
    free(folder);
    return time;
}

/* A folder's change time passes its modification time when it is renamed, and not when files come
 * and go in it. One that also holds the build has moved with it. */
static int64_t arrival_of_step(const char *path, const char *build, unsigned links) {
    struct stat status;
    if (path_below(build, path) || lstat(path, &status) != 0)
        return 0;
    int64_t changed = nanoseconds_of(status.st_ctim);
    if (S_ISLNK(status.st_mode))
        return later(changed, arrival_of_target(path, build, links));
    return !S_ISDIR(status.st_mode) || changed > nanoseconds_of(status.st_mtim) ? changed : 0;
}

/* Since when the path has led to this very file. */
static int64_t arrival(const char *path, const char *build, unsigned links) {
    char *step = str_dup(path);
    int64_t time = 0;
    for (char *slash; (slash = strrchr(step, '/')); *slash = '\0')
        if (!str_equal(slash, "/.."))
            time = later(time, arrival_of_step(step, build, links));
    free(step);
    return time;
}

static bool same_place(const Tool *tool, const Tool *other) {
    return tool->role == other->role && str_equal(tool->driver, other->driver);
}

static const Tool *find_same(const Tools *tools, const Tool *tool) {
    vec_each (other, tools)
        if (same_place(tool, other) && str_equal(tool->name, other->name))
            return other;
    return NULL;
}

/* A file of that name in another folder, which `tools` has and `others` has not. */
static const Tool *find_namesake(const Tools *tools, const Tools *others, const Tool *tool) {
    vec_each (other, tools)
        if (same_place(tool, other) && str_equal(path_name(tool->name), path_name(other->name)) &&
            !find_same(others, other))
            return other;
    return NULL;
}

static bool has_driver(const Tools *tools, const Tool *tool) {
    vec_each (other, tools)
        if (same_place(tool, other))
            return true;
    return false;
}

typedef struct {
    const Comparison *comparison;
    Staleness *staleness;
    int64_t newest_arrival; /* among files that came or changed since we last looked */
    const char *undated;    /* a change that has no time of its own */
} Update;

static void advance(Update *update, int64_t *mark, int64_t time, const char *culprit) {
    time = time < update->comparison->now ? time : update->comparison->now;
    if (time > *mark) {
        *mark = time;
        update->staleness->culprit = culprit;
    }
}

static void consider_tool(Update *update, const Tool *tool) {
    const Comparison *comparison = update->comparison;
    const Tool *same = find_same(comparison->before, tool);
    const Tool *old = same ? same : find_namesake(comparison->before, comparison->today, tool);
    if (old && old->contents == tool->contents)
        return;
    if (!tool_is_file(tool)) {
        update->undated = old ? tool->driver : update->undated;
        return;
    }
    int64_t arrived = arrival(tool->name, comparison->build, 0);
    /* Had the old file stayed in its place, it could have been in use until now. */
    bool dated = arrived > comparison->last_seen && (same || !old || !path_exists(old->name));
    if (dated)
        update->newest_arrival = later(update->newest_arrival, arrived);
    if (old)
        advance(update, &update->staleness->proven, dated ? arrived : comparison->now, tool->name);
    else
        advance(update, &update->staleness->presumed, arrived, tool->name);
}

static void consider_absence(Update *update, const Tool *old, Tools *kept) {
    const Comparison *comparison = update->comparison;
    if (find_same(comparison->today, old) ||
        find_namesake(comparison->today, comparison->before, old))
        return;
    bool in_use = has_driver(comparison->today, old);
    if (!path_exists(tool_is_file(old) ? old->name : old->driver))
        update->undated = in_use ? old->name : update->undated;
    else
        tools_add_copy(kept, old);
}

void staleness_update(const Comparison *comparison, Role role, Staleness *staleness, Tools *kept) {
    Update update = {.comparison = comparison, .staleness = staleness};
    vec_each (tool, comparison->today)
        if (tool->role == role)
            consider_tool(&update, tool);
    vec_each (tool, comparison->before)
        if (tool->role == role)
            consider_absence(&update, tool, kept);
    if (update.undated)
        advance(&update, &staleness->proven,
                update.newest_arrival ? update.newest_arrival : comparison->now, update.undated);
}
