#include "bisect/git/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"
#include "base/str.h"
#include "base/strlist.h"
#include "build/process/environment.h"

enum { COULD_NOT_START = 127 };

/* When we run inside a hook or an alias, these point at the user's index and objects. */
static StrList git_environment(void) {
    StrList changes = {0};
    strlist_add_words(&changes, "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
                      "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_LITERAL_PATHSPECS",
                      "GIT_NOGLOB_PATHSPECS", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0",
                      "LC_MESSAGES=C", "LANGUAGE", NULL);
    StrList environment = environment_merged(&changes);
    strlist_free(&changes);
    return environment;
}

/* In the child. It is killed when we are, so that no checkout goes on behind a resumed run. */
static void become_git(const GitCommand *command, const StrList *words, const StrList *environment,
                       const int files[2]) {
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    if (dup2(nothing, STDIN_FILENO) >= 0 && dup2(files[0], STDOUT_FILENO) >= 0 &&
        dup2(files[1], STDERR_FILENO) >= 0 &&
        (!command->work_tree || chdir(command->work_tree) == 0))
        execve(words->items[0], words->items, environment->items);
    _exit(COULD_NOT_START);
}

static void take_contents(int file, Text *into) {
    char block[1 << 14];
    text_clear(into);
    for (ssize_t got; (got = pread(file, block, sizeof block, (off_t)into->length)) > 0;)
        text_add_bytes(into, block, (size_t)got);
    close(file);
}

static int run_words(GitCommand *command, const StrList *words, Error *error) {
    StrList environment = git_environment();
    const int files[] = {memfd_create("output", MFD_CLOEXEC), memfd_create("errors", MFD_CLOEXEC)};
    pid_t child = files[0] < 0 || files[1] < 0 ? -1 : fork();
    if (child == 0)
        become_git(command, words, &environment, files);
    if (child < 0)
        error_set(EXIT_INCONCLUSIVE, error, "cannot start git: %s", strerror(errno));
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    take_contents(files[0], &command->output);
    take_contents(files[1], &command->errors);
    strlist_free(&environment);
    return child < 0 ? -1 : WIFEXITED(status) ? WEXITSTATUS(status) : COULD_NOT_START;
}

int git_command_run(GitCommand *command, Error *error, ...) {
    char *git = path_find_program("git", NULL);
    if (!git) {
        error_set(EXIT_BAD_INPUT, error, "git is not on PATH; install it (Debian: git)");
        return -1;
    }
    StrList words = {0};
    strlist_take(&words, path_absolute(git));
    strlist_add_words(&words, "-c", "core.hooksPath=/dev/null", "--git-dir", command->git_folder,
                      NULL);
    if (command->work_tree)
        strlist_add_words(&words, "--work-tree", command->work_tree, NULL);
    va_list arguments;
    va_start(arguments, error);
    for (const char *word; (word = va_arg(arguments, const char *));)
        strlist_add(&words, word);
    va_end(arguments);
    int status = run_words(command, &words, error);
    strlist_free(&words);
    free(git);
    return status;
}

void git_command_free(GitCommand *command) {
    text_free(&command->output);
    text_free(&command->errors);
}
