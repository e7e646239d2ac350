#include "build/suites/unit_queue.h"

struct UnitQueue {
    const Observer *observer;
    BatchRunner *run;
    void *self;
    size_t batch_size;
    VEC(size_t) units;
    size_t started, done;
    Task *task; /* the parent of the workers */
};

void unit_queue_done(UnitQueue *queue, size_t unit, Reaction reaction) {
    const Observer *observer = queue->observer;
    if (reaction == REACT_STOP)
        task_cancel(queue->task);
    else if (!task_cancelled(queue->task))
        observer->unit_finished(observer->self, unit);
    observer->steps_left(observer->self, queue->units.count - ++queue->done);
}

static void run_worker(Task *task, void *argument) {
    UnitQueue *queue = argument;
    while (!task_cancelled(task) && queue->started < queue->units.count) {
        size_t first = queue->started, waiting = queue->units.count - first;
        size_t count = waiting < queue->batch_size ? waiting : queue->batch_size;
        queue->started += count;
        queue->run(task, queue, queue->units.items + first, count, queue->self);
    }
}

static void run_workers(Task *task, void *argument) {
    UnitQueue *queue = argument;
    queue->task = task;
    for (size_t slot = 0; slot < job_slots(task); slot++)
        task_spawn(task, run_worker, queue);
    while (task_wait(task)) {
    }
}

void unit_queue_run(Task *task, const Observer *observer, const Bitset *units, size_t batch_size,
                    BatchRunner *run, void *self) {
    UnitQueue queue = {observer, run, self, .batch_size = batch_size};
    bitset_each (unit, units)
        vec_push(&queue.units, unit);
    observer->steps_left(observer->self, queue.units.count);
    task_call(task, run_workers, &queue);
    vec_free(&queue.units);
}
