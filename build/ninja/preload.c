/* A library that is preloaded into ninja. ninja starts every command with posix_spawn and sh. Here
 * the command is handed to ctsbisect instead, and ninja gets a small shell that waits for the
 * answer and exits with it. So build.ninja stays as it is, and ninja writes its own logs. */
#include "build/ninja/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The pipe is gone once ctsbisect wants nothing more. ninja flushes its logs after each edge, so it
 * can end here. A signal would make it delete the outputs of steps that are still running. */
static int open_requests(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PRELOAD_REQUESTS, folder);
    int requests = open(path, O_WRONLY | O_CLOEXEC);
    if (requests < 0)
        _exit(EXIT_FAILURE);
    return requests;
}

/* The shell inherits the descriptor, which keeps an early answer in the pipe until it is read. */
static int make_answer_pipe(const char *path) {
    return mkfifo(path, 0600) == 0 ? open(path, O_RDWR) : -1;
}

/* The parameters cannot have glibc's names, which are reserved. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int posix_spawn(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const words[], char *const env[]) {
    static unsigned last_number;
    __typeof__(&posix_spawn) spawn = (__typeof__(&posix_spawn))dlsym(RTLD_NEXT, "posix_spawn");
    const char *folder = getenv(PRELOAD_FOLDER_VARIABLE);
    if (!folder || strcmp(program, "/bin/sh") != 0 || !words[1] || strcmp(words[1], "-c") != 0)
        return spawn(child, program, actions, attributes, words, env);

    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%u", folder, ++last_number);
    int requests = open_requests(folder), answer = make_answer_pipe(path);
    char *const waiter[] = {"sh", "-c", "read -r status <\"$0\" && exit \"$status\"", path, NULL};
    int failure =
        answer < 0 ? errno : spawn(child, program, actions, attributes, waiter, (char *[]){NULL});
    if (!failure && dprintf(requests, "%u%c%s%c", last_number, '\0', words[2], '\0') < 0)
        failure = errno;
    close(answer);
    close(requests);
    return failure;
}
