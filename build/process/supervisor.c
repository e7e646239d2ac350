#include "build/process/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"
#include "build/process/capped_log.h"
#include "build/process/processes.h"

static const char FLAG[] = "--supervise";
static const char RESULT_MARK[] = "ended ";
static const double GRACE_SECONDS = 2, BACKTRACE_SECONDS = 60;
static const double POLL_SECONDS = 0.25, SUSPENDED_SECONDS = 1;

/* The variables follow, then "--" and the command. */
enum {
    AT_LOG = 2,
    AT_LOG_SIZE,
    AT_TIMEOUT,
    AT_MODE,
    AT_DAEMONS,
    AT_FOLDER,
    AT_LEASE,
    AT_VARIABLES
};
enum { MOST_INHERITED = 256 };

typedef struct {
    CappedLog log;
    int output[2], signals;
    pid_t command, debugger; /* 0 once reaped */
    int status;
    const char *lease; /* or NULL */
    double next_lease_check;
    bool keeps_daemons;
    bool stopped; /* we were told to end it */
} Watch;

void supervisor_add_arguments(StrList *words, const JobSpec *spec, const StrList *command,
                              uint64_t log_size, const char *lease) {
    strlist_add_words(words, FLAG, spec->log ? spec->log : "/dev/null", NULL);
    strlist_take(words, str_format("%" PRIu64, log_size));
    strlist_take(words, str_format("%.3f", spec->timeout));
    strlist_add_words(words,
                      spec->backtrace         ? "backtrace"
                      : spec->own_temporaries ? "temporaries"
                                              : "plain",
                      spec->daemons && !lease ? "keep" : "end", spec->folder ? spec->folder : ".",
                      lease ? lease : "", NULL);
    if (spec->env) /* not in our own environment, where LD_LIBRARY_PATH could break us */
        strlist_add_all(words, spec->env);
    strlist_add(words, "--");
    strlist_add_all(words, command);
}

static void print_result(const JobResult *result, const char *lease) {
    int file = lease ? open(lease, O_WRONLY | O_CLOEXEC) : STDOUT_FILENO;
    dprintf(file, "%s%d %d %.6f %" PRIu64 " %d %d %s\n", RESULT_MARK, result->end, result->code,
            result->seconds, result->peak_memory, result->truncated, result->left_daemons,
            result->problem);
    if (lease && file >= 0)
        close(file);
}

bool supervisor_read_result(const char *line, JobResult *result) {
    if (!str_starts(line, RESULT_MARK) || !str_ends(line, "\n"))
        return false;
    char *at = NULL;
    result->end = (JobEnd)strtol(line + strlen(RESULT_MARK), &at, 10);
    result->code = (int)strtol(at, &at, 10);
    result->seconds = strtod(at, &at);
    result->peak_memory = strtoull(at, &at, 10);
    result->truncated = strtol(at, &at, 10);
    result->left_daemons = strtol(at, &at, 10);
    snprintf(result->problem, sizeof result->problem, "%.*s", (int)strlen(at) - 2, at + 1);
    return result->end <= JOB_BROKEN;
}

bool supervisor_wanted(int argc, char **argv) {
    return argc > AT_VARIABLES + 1 && str_equal(argv[1], FLAG);
}

static void exec_command(char *const *command, int output, pid_t supervisor) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_PTRACER, supervisor); /* lets our gdb attach under Yama */
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(command[0], command);
}

/* Returns 0, with errno set, if it could not be started. */
static pid_t start(char *const *command, int output) {
    int report[2], failure = 0;
    if (pipe2(report, O_CLOEXEC) != 0)
        return 0;
    pid_t supervisor = getpid(), child = fork();
    if (child == 0)
        exec_command(command, output, supervisor);
    failure = child > 0 ? 0 : errno;
    if (child == 0)
        _exit(write(report[1], &failure, sizeof failure) > 0 ? 127 : 126);
    close(report[1]);
    bool started = read(report[0], &failure, sizeof failure) == 0 && child > 0;
    close(report[0]);
    errno = failure;
    return started ? child : 0;
}

static bool copy_output(Watch *watch) {
    char block[1 << 16];
    ssize_t got = read(watch->output[0], block, sizeof block);
    if (got > 0)
        capped_log_add(&watch->log, block, (size_t)got);
    return got > 0;
}

/* Returns whether any child is left. */
static bool reap(Watch *watch) {
    int status = 0;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
        if (child == watch->debugger)
            watch->debugger = 0;
        if (child == watch->command) {
            watch->command = 0;
            watch->status = status;
        }
    }
    return child == 0;
}

/* Copies output and handles signals for up to `seconds`, or until something happens. */
static void poll_once(Watch *watch, double seconds) {
    struct pollfd sources[] = {
        {.fd = watch->output[0], .events = POLLIN},
        {.fd = watch->signals, .events = POLLIN},
        {.fd = watch->stopped || watch->lease ? -1 : STDIN_FILENO, .events = POLLIN}};
    poll(sources, COUNT_OF(sources), (int)(seconds * 1000) + 1);
    if (sources[0].revents)
        copy_output(watch);
    struct signalfd_siginfo signal;
    if (sources[1].revents && read(watch->signals, &signal, sizeof signal) > 0) {
        watch->stopped |= signal.ssi_signo != SIGCHLD;
        reap(watch);
    }
    watch->stopped |= sources[2].revents != 0;
    if (watch->lease && clock_now() >= watch->next_lease_check) {
        watch->stopped |= !path_exists(watch->lease);
        watch->next_lease_check = clock_now() + 1;
    }
}

/* Time counts only while this process runs. A poll that comes back much too late shows that the
 * whole job was suspended, as by SIGSTOP or by Slurm, and that must not use up its time limit.
 * Returns the seconds that counted. */
static double await(Watch *watch, const pid_t *child, double seconds, bool stoppable) {
    double spent = 0;
    while (*child && spent < seconds && !(stoppable && (watch->stopped || watch->log.failure))) {
        double before = clock_now();
        poll_once(watch, seconds - spent < POLL_SECONDS ? seconds - spent : POLL_SECONDS);
        double passed = clock_now() - before;
        spent += passed < SUSPENDED_SECONDS ? passed : POLL_SECONDS;
    }
    return spent;
}

static void add_backtrace(Watch *watch) {
    static const char HEADING[] = "\n[ctsbisect: the time limit is up; gdb shows where it was]\n";
    char *gdb = path_find_program("gdb", NULL), *id = str_format("%d", watch->command);
    StrList words = {0};
    if (gdb) {
        /* The test's own loader path may hold libraries that gdb cannot run with. */
        strlist_add_words(&words, "env", "-u", "LD_LIBRARY_PATH", "-u", "LD_PRELOAD", gdb, "-nx",
                          "-batch", "-readnever", "-iex", "set debuginfod enabled off", "-p", id,
                          "-ex", "thread apply all -ascending backtrace 40", NULL);
        capped_log_add(&watch->log, HEADING, strlen(HEADING));
        watch->debugger = start(words.items, watch->output[1]);
        await(watch, &watch->debugger, BACKTRACE_SECONDS, true);
    }
    strlist_free(&words);
    free(id);
    free(gdb);
}

/* As a subreaper, this process becomes the parent of each orphan. So killing its children until
 * none is left ends every descendant. */
static void kill_descendants(Watch *watch, pid_t group) {
    if (watch->command) {
        kill(-group, SIGTERM); /* lets compilers remove their temporary files */
        await(watch, &watch->command, GRACE_SECONDS, false);
    }
    while (reap(watch) && processes_kill_children(getpid()))
        poll_once(watch, 0.01);
}

/* Closing our side tells ctsbisect that the result is complete. What the daemons still print is
 * read, so that they do not block, and dropped. */
static void outlast_daemons(Watch *watch) {
    shutdown(STDOUT_FILENO, SHUT_WR);
    watch->log = capped_log_open("/dev/null", MEGABYTES(1));
    while (!watch->stopped && reap(watch))
        poll_once(watch, POLL_SECONDS);
    kill_descendants(watch, 0);
    capped_log_close(&watch->log);
}

static JobResult broken(const char *action, const char *subject, int cause) {
    JobResult result = {.end = JOB_BROKEN};
    snprintf(result.problem, sizeof result.problem, "cannot %s %.170s: %s", action, subject,
             strerror(cause));
    return result;
}

static JobResult run_command(Watch *watch, char **command, double timeout, bool backtrace) {
    pid_t group = watch->command = start(command, watch->output[1]);
    if (!group)
        return broken("run", command[0], errno);
    JobResult result = {.seconds =
                            await(watch, &watch->command, timeout > 0 ? timeout : 1e12, true)};
    struct rusage usage;
    if (watch->stopped)
        result.end = JOB_CANCELLED;
    else if (watch->command)
        result.end = JOB_TIMED_OUT;
    else if (WIFSIGNALED(watch->status))
        result = (JobResult){JOB_SIGNALLED, WTERMSIG(watch->status), .seconds = result.seconds};
    else
        result.code = WEXITSTATUS(watch->status);
    if (result.end == JOB_TIMED_OUT && backtrace && !watch->log.failure)
        add_backtrace(watch);
    result.left_daemons =
        watch->keeps_daemons && result.end == JOB_EXITED && !watch->log.failure && reap(watch);
    if (!result.left_daemons)
        kill_descendants(watch, group);
    for (int blocks = 0; blocks < 64 && copy_output(watch); blocks++) {
    }
    getrusage(RUSAGE_CHILDREN, &usage);
    result.peak_memory = (uint64_t)usage.ru_maxrss << 10;
    return result;
}

static bool prepare(Watch *watch) {
    sigset_t signals;
    sigemptyset(&signals);
    const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sigdelset(&signals, SIGXFSZ); /* a log over the file size limit is a failed write only */
    for (int lock = STDERR_FILENO + 1; lock < MOST_INHERITED; lock++)
        fcntl(lock, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_NAME, "cts-supervisor");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* a night of crashes would fill the disk */
    watch->signals = signalfd(-1, &signals, SFD_CLOEXEC);
    return prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && watch->signals >= 0 &&
           pipe2(watch->output, O_CLOEXEC) == 0 &&
           fcntl(watch->output[0], F_SETFL, O_NONBLOCK) == 0;
}

/* Returns the command that follows the variables. */
static char **apply_variables(char **word) {
    for (; *word && !str_equal(*word, "--"); word++)
        putenv(*word); /* glibc's unsets a bare name */
    return *word && word[1] ? word + 1 : NULL;
}

/* Gives the command a TMPDIR of its own. Returns it, or NULL if it has to keep the usual one. */
static char *make_temporary_folder(void) {
    const char *usual = getenv("TMPDIR");
    char *folder = path_join(usual && *usual ? usual : "/tmp", "cts-XXXXXX");
    if (!mkdtemp(folder) || setenv("TMPDIR", folder, true) != 0)
        str_set(&folder, NULL);
    return folder;
}

/* What a failed compiler left there is its crash dump, which goes to a folder beside the log. */
static void clear_temporary_folder(const char *folder, const char *log, const JobResult *result) {
    bool failed = result->end == JOB_SIGNALLED || (result->end == JOB_EXITED && result->code);
    StrList names = failed ? folder_list(folder) : (StrList){0};
    vec_each (name, &names) {
        char *from = path_join(folder, *name), *to = str_format("%s.crash/%s", log, *name);
        if (file_mentions(log, from) && folder_make_for(to, &(Error){0}))
            file_copy(from, to, &(Error){0});
        free(to);
        free(from);
    }
    strlist_free(&names);
    folder_remove(folder, &(Error){0});
}

int supervisor_main(int argc, char **argv) {
    char **command = argc > AT_VARIABLES ? apply_variables(argv + AT_VARIABLES) : NULL;
    if (!command)
        return EXIT_BAD_INPUT;
    const char *lease = *argv[AT_LEASE] ? argv[AT_LEASE] : NULL;
    if (lease && !path_exists(lease))
        return EXIT_INCONCLUSIVE;
    Watch watch = {.log = capped_log_open(argv[AT_LOG], strtoull(argv[AT_LOG_SIZE], NULL, 10)),
                   .lease = lease,
                   .keeps_daemons = str_equal(argv[AT_DAEMONS], "keep")};
    JobResult result = {0};
    char *temporaries = str_equal(argv[AT_MODE], "temporaries") ? make_temporary_folder() : NULL;
    if (!prepare(&watch))
        result = broken("supervise", command[0], errno);
    else if (chdir(argv[AT_FOLDER]) != 0)
        result = broken("enter", argv[AT_FOLDER], errno);
    else if (!watch.log.failure)
        result = run_command(&watch, command, strtod(argv[AT_TIMEOUT], NULL),
                             str_equal(argv[AT_MODE], "backtrace"));
    result.truncated = capped_log_truncated(&watch.log);
    capped_log_close(&watch.log);
    if (watch.log.failure) {
        kill_descendants(&watch, 0);
        result = broken("write", argv[AT_LOG], watch.log.failure);
    }
    if (temporaries)
        clear_temporary_folder(temporaries, argv[AT_LOG], &result);
    free(temporaries);
    print_result(&result, lease);
    if (result.left_daemons)
        outlast_daemons(&watch);
    return EXIT_CLEAN;
}
