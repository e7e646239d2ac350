/* Starts a supervisor for a job, and waits for the result that it prints. */
#include "build/process/local_job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"
#include "build/process/processes.h"
#include "build/process/runner_internal.h"
#include "build/process/supervisor.h"

enum { DEFAULT_LOG_MB = 8 };

typedef struct {
    Task *task;
    pid_t supervisor;
    uv_pipe_t channel; /* it brings the result, and the job ends when our side of it closes */
    char output[1024];
    size_t length;
    bool output_closed;
} Supervised;

JobResult job_broken(const char *problem, const char *cause) {
    JobResult result = {.end = JOB_BROKEN};
    snprintf(result.problem, sizeof result.problem, "%.120s%.120s", problem, cause);
    return result;
}

static void offer_buffer(uv_handle_t *pipe, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    Supervised *job = pipe->data;
    *buffer = uv_buf_init(job->output + job->length, sizeof job->output - 1 - job->length);
}

static void on_report(uv_stream_t *pipe, ssize_t got, const uv_buf_t *buffer) {
    (void)buffer;
    Supervised *job = pipe->data;
    job->length += got > 0 ? (size_t)got : 0;
    if (got < 0) {
        uv_read_stop(pipe);
        job->output_closed = true;
        task_wake(job->task);
    }
}

/* The locks follow the standard streams. They are first copied to numbers above all those, so that
 * none is overwritten before it has been moved. */
static void pass_descriptors(posix_spawn_file_actions_t *actions, int channel,
                             const Runner *runner) {
    int count = (int)runner->locks.count, first = STDERR_FILENO + 1, spare = first + count;
    vec_each (lock, &runner->locks)
        spare = *lock < spare ? spare : *lock + 1;
    posix_spawn_file_actions_adddup2(actions, channel, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(actions, channel, STDOUT_FILENO);
    for (int i = 0; i < count; i++)
        posix_spawn_file_actions_adddup2(actions, runner->locks.items[i], spare + i);
    for (int i = 0; i < count; i++) {
        posix_spawn_file_actions_adddup2(actions, spare + i, first + i);
        posix_spawn_file_actions_addclose(actions, spare + i);
    }
}

/* uv_spawn would fork, which costs more the larger the suite has made this process. /proc/self/exe
 * still works when an upgrade has replaced the program. In a session of its own, the supervisor
 * survives a kill of our process group, and cleans up after it. Returns 0, or an errno. */
static int spawn(Supervised *job, const StrList *words) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    sigset_t signals;
    posix_spawnattr_t how;
    posix_spawnattr_init(&how);
    posix_spawnattr_setflags(&how, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&how, &signals);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pass_descriptors(&actions, ends[1], job->task->runner);
    int failure =
        posix_spawn(&job->supervisor, "/proc/self/exe", &actions, &how, words->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&how);
    close(ends[1]);
    uv_pipe_open(&job->channel, ends[0]);
    return failure;
}

/* A supervisor ends as soon as it has closed its side, or we ours, so this does not wait for long.
 */
static int reap(pid_t supervisor) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(supervisor, &status, 0));
    return status;
}

void daemons_end(Daemons *daemons) {
    vec_each (supervisor, daemons)
        close(supervisor->channel);
    vec_each (supervisor, daemons)
        reap(supervisor->process);
    vec_free(daemons);
}

static JobResult await_supervisor(Supervised *job, Daemons *daemons) {
    Task *task = job->task;
    uv_os_fd_t channel = -1;
    uv_fileno((uv_handle_t *)&job->channel, &channel);
    uv_read_start((uv_stream_t *)&job->channel, offer_buffer, on_report);
    for (bool asked_to_stop = false; !job->output_closed; task_suspend(task))
        if (task->cancelled && !asked_to_stop)
            asked_to_stop = shutdown(channel, SHUT_WR) == 0;
    JobResult result = {0};
    bool reported = supervisor_read_result(job->output, &result);
    if (daemons && reported && result.left_daemons) {
        vec_push(daemons, (Supervisor){job->supervisor, fcntl(channel, F_DUPFD_CLOEXEC, 0)});
        return result;
    }
    int status = reap(job->supervisor);
    if (!reported) {
        processes_kill_session(job->supervisor);
        return job_broken("a job's supervisor died: ",
                          WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit");
    }
    return result.end == JOB_CANCELLED ? job_broken("a job was ended from outside", "") : result;
}

uint64_t job_log_size(const Task *task) {
    uint64_t size = task->runner->limits.log_size;
    return size ? size : MEGABYTES(DEFAULT_LOG_MB);
}

uint64_t job_log_limit(const Task *task, const JobSpec *spec) {
    return spec->whole_log ? UINT64_MAX / 2 : job_log_size(task);
}

JobResult local_job_run(Task *task, const JobSpec *spec, const StrList *command) {
    Runner *runner = task->runner;
    StrList words = {0};
    strlist_add(&words, "cts-supervisor");
    supervisor_add_arguments(&words, spec, command, job_log_limit(task, spec), NULL);
    Supervised job = {.task = task};
    uv_pipe_init(&runner->loop, &job.channel, false);
    job.channel.data = &job;
    int failure = spawn(&job, &words);
    strlist_free(&words);
    JobResult result = failure ? job_broken("cannot start a process: ", strerror(failure))
                               : await_supervisor(&job, spec->daemons);
    task_close_handle(task, &job.channel);
    return result;
}

char *job_scratch_file(const Task *task) {
    Runner *runner = task->runner;
    return str_format("%s/job-%d-%zu", runner->limits.scratch, getpid(), runner->scratch_files++);
}

char *scratch_log_take(char *log) {
    Text output = {0};
    file_read(log, SIZE_MAX, &output, &(Error){0});
    unlink(log);
    free(log);
    return text_take(&output);
}

char *local_job_output(Task *task, const StrList *command, double timeout, JobResult *result) {
    char *log = job_scratch_file(task);
    if (!task->cancelled)
        *result =
            local_job_run(task, &(JobSpec){JOB_QUERY, .log = log, .timeout = timeout}, command);
    if (task->cancelled)
        *result = (JobResult){.end = JOB_CANCELLED};
    return scratch_log_take(log);
}
