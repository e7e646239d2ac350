/* Asks the kernel what is free. A cgroup is bound by its own limits and by those of each cgroup
 * above it, under version 1 and 2 alike. */
#include "build/process/machine.h"

#include <sched.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

#define UNLIMITED UINT64_MAX

typedef uint64_t Limit(const char *cgroup);

static uint64_t least(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static char *read_in(const char *folder, const char *name) {
    char *path = path_join(folder, name), *text = file_contents(path, MEGABYTES(1));
    free(path);
    return text;
}

/* The number after `key` at the start of a line. "max" and -1 are no numbers. */
static uint64_t number_in(const char *text, const char *key, uint64_t fallback) {
    while (text && !str_starts(text, key))
        text = (text = strchr(text, '\n')) ? text + 1 : NULL;
    if (!text)
        return fallback;
    char *end;
    long long number = strtoll(text + strlen(key), &end, 10);
    return end == text + strlen(key) || number < 0 ? fallback : (uint64_t)number;
}

static uint64_t read_number(const char *folder, const char *name, uint64_t fallback) {
    char *text = read_in(folder, name);
    uint64_t number = number_in(text, "", fallback);
    free(text);
    return number;
}

static uint64_t core_limit(const char *cgroup) {
    char *both = read_in(cgroup, "cpu.max");
    uint64_t quota = both ? number_in(both, "", 0) : read_number(cgroup, "cpu.cfs_quota_us", 0);
    uint64_t period =
        both ? number_in(strchr(both, ' '), "", 0) : read_number(cgroup, "cpu.cfs_period_us", 0);
    free(both);
    return quota && period ? (quota + period - 1) / period : UNLIMITED;
}

/* Page cache is charged to the cgroup, but given up before anything is killed. */
static uint64_t memory_room(const char *cgroup) {
    uint64_t limit = least(read_number(cgroup, "memory.max", UNLIMITED),
                           read_number(cgroup, "memory.high", UNLIMITED));
    bool first_version = limit == UNLIMITED;
    if (first_version)
        limit = read_number(cgroup, "memory.limit_in_bytes", UNLIMITED);
    if (limit > UINT64_C(1) << 60)
        return UNLIMITED;
    uint64_t used =
        read_number(cgroup, first_version ? "memory.usage_in_bytes" : "memory.current", 0);
    char *counts = read_in(cgroup, "memory.stat");
    uint64_t cache =
        number_in(counts, first_version ? "total_active_file " : "active_file ", 0) +
        number_in(counts, first_version ? "total_inactive_file " : "inactive_file ", 0);
    free(counts);
    return limit - least(limit, used - least(used, cache));
}

/* In a container the upper part of the path may not be mounted; the rest is then the root. */
static uint64_t least_along(const char *mount, const char *path, Limit *limit) {
    char *folder = str_format("%s%s", mount, str_equal(path, "/") ? "" : path);
    uint64_t found = limit(folder);
    for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
        *slash = '\0';
        found = least(found, limit(folder));
    }
    free(folder);
    return found;
}

/* Each line of /proc/self/cgroup is ID:CONTROLLERS:PATH, with no controllers under version 2. */
static uint64_t cgroup_limit(const char *root, const char *controller, Limit *limit) {
    uint64_t found = UNLIMITED;
    char *text = read_in(root, "proc/self/cgroup"), *cursor = text;
    for (char *path; cursor && (path = str_next_line(&cursor));) {
        strsep(&path, ":");
        const char *names = strsep(&path, ":");
        if (!path)
            continue;
        StrList controllers = {0};
        strlist_add_split(&controllers, names, ",");
        if (!controllers.count || strlist_has(&controllers, controller)) {
            char *mount =
                str_format("%s/sys/fs/cgroup/%s", root, controllers.count ? controller : "");
            found = least(found, least_along(mount, path, limit));
            free(mount);
        }
        strlist_free(&controllers);
    }
    free(text);
    return found;
}

size_t machine_cores_under(const char *root) {
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return least(cores > 0 ? (uint64_t)cores : 1, cgroup_limit(root, "cpu", core_limit));
}

uint64_t machine_free_memory_under(const char *root) {
    char *counts = read_in(root, "proc/meminfo");
    uint64_t available = number_in(counts, "MemAvailable:", UNLIMITED / 1024) * 1024;
    free(counts);
    return least(available, cgroup_limit(root, "memory", memory_room));
}

size_t machine_cores(void) {
    return machine_cores_under("/");
}

uint64_t machine_free_memory(void) {
    return machine_free_memory_under("/");
}

uint64_t machine_free_disk(const char *path) {
    struct statvfs status;
    if (statvfs(path, &status) != 0) {
        char *folder = path_folder(path);
        uint64_t room = str_equal(folder, path) ? UNLIMITED : machine_free_disk(folder);
        free(folder);
        return room;
    }
    /* Some file systems count no inodes, and some no blocks. */
    if (status.f_files && !status.f_favail)
        return 0;
    return status.f_blocks ? (uint64_t)status.f_bavail * status.f_frsize : UNLIMITED;
}
