/* What the runner, its tasks and their jobs share. */
#pragma once

#include <ucontext.h>
#include <uv.h>

#include "build/process/runner.h"

typedef struct {
    ucontext_t context;
    const void *stack;
    size_t stack_size;
    void *sanitizer_state;
} Fiber;

struct Task {
    Runner *runner;
    Task *parent;
    VEC(Task *) children;
    TaskBody *body;
    void *argument;
    Fiber fiber;
    bool ready, ended, cancelled;
};

/* A job's request for slots and memory. */
typedef struct {
    Task *task;
    const JobSpec *spec;
    bool admitted;
    bool had_company; /* another job ran at some time while this one did */
} Claim;

struct Runner {
    uv_loop_t loop;
    RunnerLimits limits;
    RunnerEnd end;
    Fiber scheduler;
    Task *root;
    VEC(Task *) ready;
    VEC(Claim *) claims; /* oldest first */
    uint64_t memory;     /* what was free when no job last ran */
    VEC(int) locks;
    size_t scratch_files;
};

Task *task_new(Runner *runner, TaskBody *body, void *argument) NEVER_NULL;
void task_free(Task *task);
/* Gives way until woken, which may be for another reason: callers loop on their condition. */
void task_suspend(Task *task);
void task_wake(Task *task);
/* Runs tasks until all of them wait. */
void tasks_run_ready(Runner *runner);
/* Closes a handle that lives on the task's stack. Its `data` is overwritten. */
void task_close_handle(Task *task, void *handle);

/* Waits for room. Admitted or cancelled, the claim must be released. */
void claim_await(Claim *claim);
void claim_release(Claim *claim);
void claims_admit(Runner *runner);
