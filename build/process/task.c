/* Each task has a stack of its own. libuv's callbacks only mark tasks as ready; they run between
 * turns of the loop. */
#include <sys/mman.h>

#include "build/process/runner_internal.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(SANITIZED)
#include <sanitizer/asan_interface.h>
#define LEAVE_STACK __sanitizer_start_switch_fiber
#define ENTER_STACK __sanitizer_finish_switch_fiber
#define FORGET_STACK __asan_unpoison_memory_region
#else
#define LEAVE_STACK(state, stack, size) (void)(state)
#define ENTER_STACK(state, stack, size)
#define FORGET_STACK(stack, size)
#endif

enum { STACK_SIZE = 1 << 21, GUARD_SIZE = 1 << 16 };

/* ASan warns of swapcontext even when it is told of each switch. */
static void fiber_switch(Fiber *from, const Fiber *to, bool returns) {
    volatile bool back = false;
    LEAVE_STACK(returns ? &from->sanitizer_state : NULL, to->stack, to->stack_size);
    getcontext(&from->context);
    if (!back) {
        back = true;
        setcontext(&to->context);
    }
    ENTER_STACK(from->sanitizer_state, NULL, NULL);
}

/* makecontext passes only ints. */
typedef union {
    Task *task;
    int halves[2];
} TaskArgument;

static void task_main(int first, int second) {
    Task *task = (TaskArgument){.halves = {first, second}}.task;
    Fiber *scheduler = &task->runner->scheduler;
    ENTER_STACK(NULL, &scheduler->stack, &scheduler->stack_size);
    task->body(task, task->argument);
    task->ended = true;
    if (task->parent)
        task_wake(task->parent);
    fiber_switch(&task->fiber, scheduler, false);
}

static void fiber_prepare(Fiber *fiber, TaskArgument argument) {
    getcontext(&fiber->context);
    void *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    mprotect(mem_checked(stack == MAP_FAILED ? NULL : stack), GUARD_SIZE, PROT_NONE);
    fiber->stack = fiber->context.uc_stack.ss_sp = stack;
    fiber->stack_size = fiber->context.uc_stack.ss_size = STACK_SIZE;
    makecontext(&fiber->context, (void (*)(void))task_main, 2, argument.halves[0],
                argument.halves[1]);
}

Task *task_new(Runner *runner, TaskBody *body, void *argument) {
    Task *task = mem_alloc(1, sizeof *task);
    *task = (Task){.runner = runner, .body = body, .argument = argument};
    fiber_prepare(&task->fiber, (TaskArgument){.task = task});
    task_wake(task);
    return task;
}

void task_free(Task *task) {
    FORGET_STACK(task->fiber.stack, STACK_SIZE);
    munmap((void *)task->fiber.stack, STACK_SIZE);
    vec_free(&task->children);
    free(task);
}

void task_suspend(Task *task) {
    fiber_switch(&task->fiber, &task->runner->scheduler, true);
}

void task_wake(Task *task) {
    if (task->ready || task->ended)
        return;
    task->ready = true;
    vec_push(&task->runner->ready, task);
    uv_stop(&task->runner->loop); /* or the loop could block before the task has run */
}

/* A task stays marked as ready while it runs. So it cannot put itself into the queue again, where
 * it might still be when it is freed. */
void tasks_run_ready(Runner *runner) {
    for (size_t i = 0; i < runner->ready.count; i++) {
        Task *task = runner->ready.items[i];
        fiber_switch(&runner->scheduler, &task->fiber, true);
        task->ready = false;
    }
    runner->ready.count = 0;
}

Task *task_spawn(Task *parent, TaskBody *body, void *argument) {
    Task *task = task_new(parent->runner, body, argument);
    task->parent = parent;
    task->cancelled = parent->cancelled;
    vec_push(&parent->children, task);
    return task;
}

/* Frees a child that has ended, and returns its argument; or NULL. `wanted` may be NULL for any. */
static void *take_ended(Task *parent, const Task *wanted) {
    vec_each (slot, &parent->children) {
        Task *child = *slot;
        if (!child->ended || (wanted && child != wanted))
            continue;
        void *argument = child->argument;
        *slot = parent->children.items[--parent->children.count];
        task_free(child);
        return argument;
    }
    return NULL;
}

static void *wait_for(Task *parent, const Task *wanted) {
    while (parent->children.count) {
        size_t count = parent->children.count;
        void *argument = take_ended(parent, wanted);
        if (parent->children.count < count)
            return argument;
        task_suspend(parent);
    }
    return NULL;
}

void *task_wait(Task *parent) {
    return wait_for(parent, NULL);
}

void task_call(Task *parent, TaskBody *body, void *argument) {
    wait_for(parent, task_spawn(parent, body, argument));
}

void task_cancel(Task *task) {
    task->cancelled = true;
    task_wake(task);
    vec_each (child, &task->children)
        task_cancel(*child);
}

bool task_cancelled(const Task *task) {
    return task->cancelled;
}

static void wake_owner(uv_handle_t *handle) {
    task_wake(handle->data);
    handle->data = NULL;
}

void task_close_handle(Task *task, void *handle) {
    uv_handle_t *closing = handle;
    closing->data = task;
    uv_close(closing, wake_owner);
    while (closing->data)
        task_suspend(task);
}

static void wake_sleeper(uv_timer_t *timer) {
    task_wake(timer->data);
}

void task_sleep(Task *task, double seconds) {
    uv_timer_t timer = {.data = task};
    uv_timer_init(&task->runner->loop, &timer);
    uv_update_time(&task->runner->loop);
    uv_timer_start(&timer, wake_sleeper, (uint64_t)(seconds * 1000), 0);
    while (uv_is_active((uv_handle_t *)&timer) && !task->cancelled)
        task_suspend(task);
    task_close_handle(task, &timer);
}

static void wake_reader(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    task_wake(poll->data);
}

void *task_poll(Task *parent, int descriptor, double seconds) {
    void *ended = take_ended(parent, NULL);
    if (ended)
        return ended;
    uv_loop_t *loop = &parent->runner->loop;
    uv_timer_t timer = {.data = parent};
    uv_poll_t poll = {.data = parent};
    uv_timer_init(loop, &timer);
    uv_update_time(loop);
    uv_timer_start(&timer, wake_sleeper, (uint64_t)(seconds * 1000), 0);
    bool polling = descriptor >= 0 && uv_poll_init(loop, &poll, descriptor) == 0;
    if (polling)
        uv_poll_start(&poll, UV_READABLE, wake_reader);
    task_suspend(parent);
    if (polling)
        task_close_handle(parent, &poll);
    task_close_handle(parent, &timer);
    return take_ended(parent, NULL);
}
