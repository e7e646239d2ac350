#include "build/process/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"

enum { PAUSE_MS = 20, LONGEST_CLEAN_UP_MS = 15000 };

/* /proc/locks has lines like "1: FLOCK ADVISORY WRITE 4242 fe:01:131077 0 EOF". 0 if not found. */
static pid_t holder_of(int folder) {
    struct stat status;
    fstat(folder, &status);
    char *place = str_format(" %02x:%02x:%ju ", major(status.st_dev), minor(status.st_dev),
                             (uintmax_t)status.st_ino);
    char *locks = file_contents("/proc/locks", MEGABYTES(16));
    char *found = locks ? strstr(locks, place) : NULL;
    pid_t holder = 0;
    if (found) {
        *found = '\0';
        const char *space = strrchr(locks, ' ');
        holder = space ? (pid_t)strtol(space, NULL, 10) : 0;
    }
    free(locks);
    free(place);
    return holder;
}

/* Empty once the process has ended. */
static char *command_of(pid_t process) {
    char *path = str_format("/proc/%d/cmdline", process);
    Text words = {0};
    file_read(path, MEGABYTES(4), &words, &(Error){0});
    for (size_t at = 0; at + 1 < words.length; at++)
        if (!words.bytes[at])
            words.bytes[at] = ' ';
    free(path);
    return text_take(&words);
}

static bool take(int descriptor, const char *folder, Error *error) {
    /* The supervisors of a killed run hold its lock for the moment that they need to clean up. */
    for (int waited = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0; waited += PAUSE_MS) {
        if (errno != EWOULDBLOCK)
            return fail_errno(error, "lock", folder);
        pid_t holder = holder_of(descriptor);
        char *command = command_of(holder);
        if (*command)
            error_set(EXIT_BAD_INPUT, error,
                      "%s is in use by process %d (%.300s); wait for it, or use another folder",
                      folder, holder, command);
        else if (waited > LONGEST_CLEAN_UP_MS)
            error_set(EXIT_BAD_INPUT, error,
                      "%s is in use by another ctsbisect; wait for it, or use another folder",
                      folder);
        bool refused = *command || waited > LONGEST_CLEAN_UP_MS;
        free(command);
        if (refused)
            return false;
        usleep(PAUSE_MS * 1000);
    }
    return true;
}

int lock_folder(const char *folder, Error *error) {
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) {
        error_set_errno(error, "open", folder);
    } else if (!take(descriptor, folder, error)) {
        close(descriptor);
        descriptor = -1;
    }
    return descriptor;
}
