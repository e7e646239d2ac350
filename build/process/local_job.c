/* Starts a supervisor for a job, and waits for the result that it prints. */
#include "build/process/local_job.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/str.h"
#include "build/process/processes.h"
#include "build/process/runner_internal.h"
#include "build/process/supervisor.h"

enum { DEFAULT_LOG_MB = 8 };

typedef struct {
    Task *task;
    uv_process_t process;
    uv_pipe_t stop_pipe; /* the supervisor ends the job when this closes */
    uv_pipe_t report;
    char output[1024];
    size_t length;
    bool exited, output_closed;
    int signal;
} Supervised;

JobResult job_broken(const char *problem, const char *cause) {
    JobResult result = {.end = JOB_BROKEN};
    snprintf(result.problem, sizeof result.problem, "%.120s%.120s", problem, cause);
    return result;
}

static void on_exit_of(uv_process_t *process, int64_t status, int signal) {
    (void)status;
    Supervised *job = process->data;
    job->exited = true;
    job->signal = signal;
    task_wake(job->task);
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

static int spawn(Supervised *job, const StrList *words) {
    Runner *runner = job->task->runner;
    VEC(uv_stdio_container_t) files = {0};
    vec_push(&files, (uv_stdio_container_t){UV_CREATE_PIPE | UV_READABLE_PIPE,
                                            .data.stream = (uv_stream_t *)&job->stop_pipe});
    vec_push(&files, (uv_stdio_container_t){UV_CREATE_PIPE | UV_WRITABLE_PIPE,
                                            .data.stream = (uv_stream_t *)&job->report});
    vec_push(&files, (uv_stdio_container_t){UV_INHERIT_FD, .data.fd = STDERR_FILENO});
    vec_each (lock, &runner->locks)
        vec_push(&files, (uv_stdio_container_t){UV_INHERIT_FD, .data.fd = *lock});
    /* /proc/self/exe still works when an upgrade has replaced the program. Detached, the supervisor
     * survives a kill of our process group, and cleans up after it. */
    uv_process_options_t options = {.exit_cb = on_exit_of,
                                    .file = "/proc/self/exe",
                                    .args = words->items,
                                    .flags = UV_PROCESS_DETACHED,
                                    .stdio = files.items,
                                    .stdio_count = (int)files.count};
    int failure = uv_spawn(&runner->loop, &job->process, &options);
    vec_free(&files);
    return failure;
}

static JobResult await_supervisor(Supervised *job) {
    Task *task = job->task;
    uv_read_start((uv_stream_t *)&job->report, offer_buffer, on_report);
    for (bool asked_to_stop = false; !job->exited || !job->output_closed; task_suspend(task)) {
        uv_os_fd_t descriptor;
        if (task->cancelled && !asked_to_stop &&
            uv_fileno((uv_handle_t *)&job->stop_pipe, &descriptor) == 0)
            asked_to_stop = shutdown(descriptor, SHUT_WR) == 0;
    }
    JobResult result = {0};
    if (!supervisor_read_result(job->output, &result)) {
        processes_kill_session(job->process.pid);
        result =
            job_broken("a job's supervisor died: ", job->signal ? strsignal(job->signal) : "exit");
    } else if (result.end == JOB_CANCELLED) {
        result = job_broken("a job was ended from outside", "");
    }
    return result;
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
    uv_pipe_init(&runner->loop, &job.stop_pipe, false);
    uv_pipe_init(&runner->loop, &job.report, false);
    job.process.data = job.report.data = &job;
    int failure = spawn(&job, &words);
    strlist_free(&words);
    JobResult result = failure ? job_broken("cannot start a process: ", uv_strerror(failure))
                               : await_supervisor(&job);
    task_close_handle(task, &job.stop_pipe);
    task_close_handle(task, &job.report);
    task_close_handle(task, &job.process);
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
