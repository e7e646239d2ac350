/* Cooperative tasks on one libuv loop. A probe reads as straight-line code, and gives way to the
 * others only inside the calls that take a Task, so nothing needs a lock. */
#pragma once

#include <stdbool.h>

#include "base/mem.h"

typedef struct Task Task;
typedef void TaskBody(Task *task, void *argument);

/* Starts once the parent next waits. The parent must task_wait for it before it returns. */
Task *task_spawn(Task *parent, TaskBody *body, void *argument) NEVER_NULL;
/* Waits for any child to end, frees it and returns its argument. NULL when there is none. */
void *task_wait(Task *parent);
/* As task_wait, but also returns, with NULL, after `seconds` or once the descriptor is readable.
 * The descriptor may be -1. */
void *task_poll(Task *parent, int descriptor, double seconds);
/* Runs `body` in a child and waits for that one, so that it can have children of its own and cancel
 * itself without touching the caller's. */
void task_call(Task *parent, TaskBody *body, void *argument);
/* Ends the jobs of the task and of its descendants. The tasks themselves go on, but each job or
 * sleep that they start from now on returns at once. */
void task_cancel(Task *task);
bool task_cancelled(const Task *task);
void task_sleep(Task *task, double seconds);
