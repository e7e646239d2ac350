/* Runs the libuv loop and the tasks in turn, until the root task has ended. */
#include <signal.h>

#include "build/process/runner_internal.h"

enum { TICK_MS = 200 };

static void cancel_run(Runner *runner, RunnerEnd why) {
    if (runner->end == RUNNER_FINISHED)
        runner->end = why;
    task_cancel(runner->root);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    cancel_run(handle->loop->data, RUNNER_INTERRUPTED);
}

static void on_budget(uv_timer_t *timer) {
    cancel_run(timer->loop->data, RUNNER_OUT_OF_TIME);
}

static void on_tick(uv_timer_t *timer) {
    Runner *runner = timer->loop->data;
    claims_admit(runner); /* memory may have come free */
    if (runner->limits.tick)
        runner->limits.tick(runner->limits.tick_context);
}

static void watch_signal(Runner *runner, uv_signal_t *handle, int number) {
    struct sigaction before;
    sigaction(number, NULL, &before);
    uv_signal_init(&runner->loop, handle);
    if (number == SIGINT) /* a second Ctrl-C ends us at once, and the supervisors clean up */
        uv_signal_start_oneshot(handle, on_signal, number);
    else if (before.sa_handler != SIG_IGN) /* as under nohup */
        uv_signal_start(handle, on_signal, number);
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    uv_close(handle, NULL);
}

RunnerEnd runner_run(const RunnerLimits *limits, TaskBody *body, void *argument) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    Runner runner = {.limits = *limits};
    runner.limits.slots += !limits->slots;
    mem_checked(uv_loop_init(&runner.loop) == 0 ? &runner : NULL);
    runner.loop.data = &runner;
    runner.root = task_new(&runner, body, argument);

    uv_signal_t signals[COUNT_OF(SIGNALS)];
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        watch_signal(&runner, &signals[i], SIGNALS[i]);
    uv_timer_t tick, budget;
    uv_timer_init(&runner.loop, &tick);
    uv_timer_init(&runner.loop, &budget);
    uv_timer_start(&tick, on_tick, TICK_MS, TICK_MS);
    if (limits->budget > 0)
        uv_timer_start(&budget, on_budget, (uint64_t)(limits->budget * 1000), 0);

    for (tasks_run_ready(&runner); !runner.root->ended; tasks_run_ready(&runner))
        uv_run(&runner.loop, UV_RUN_ONCE);

    uv_walk(&runner.loop, close_handle, NULL);
    while (uv_run(&runner.loop, UV_RUN_DEFAULT)) {
    }
    uv_loop_close(&runner.loop);
    task_free(runner.root);
    vec_free(&runner.ready);
    vec_free(&runner.claims);
    vec_free(&runner.locks);
    return runner.end;
}

RunnerEnd runner_end(const Task *task) {
    return task->runner->end;
}

Runner *runner_of(const Task *task) {
    return task->runner;
}

void runner_share_lock(Runner *runner, int descriptor) {
    vec_push(&runner->locks, descriptor);
}

void runner_unshare_lock(Runner *runner, int descriptor) {
    size_t kept = 0;
    vec_each (lock, &runner->locks)
        if (*lock != descriptor)
            runner->locks.items[kept++] = *lock;
    runner->locks.count = kept;
}
