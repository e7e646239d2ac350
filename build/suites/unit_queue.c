#include "build/suites/unit_queue.h"

typedef struct {
    const Probing *probing;
    UnitRunner *run;
    VEC(const Unit *) units;
    size_t started, done;
    Task *task; /* the parent of the workers */
} UnitQueue;

static void run_worker(Task *task, void *argument) {
    UnitQueue *queue = argument;
    const Observer *observer = queue->probing->observer;
    while (!task_cancelled(task) && queue->started < queue->units.count) {
        size_t unit =
            (size_t)(queue->units.items[queue->started++] - queue->probing->suite->units.items);
        if (queue->run(task, queue->probing, unit) == REACT_STOP)
            task_cancel(queue->task);
        else if (!task_cancelled(task))
            observer->unit_finished(observer->self, unit);
        observer->steps_left(observer->self, queue->units.count - ++queue->done);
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

/* Times under a second are noise, and such tests keep the order of their names. */
static int longest_first(const void *left, const void *right) {
    const Unit *a = *(const Unit *const *)left, *b = *(const Unit *const *)right;
    double ours = floor(a->test_seconds), theirs = floor(b->test_seconds);
    return ours != theirs ? (ours < theirs) - (ours > theirs) : (a > b) - (a < b);
}

void unit_queue_run(Task *task, const Probing *probing, const Bitset *units, UnitRunner *run) {
    UnitQueue queue = {probing, .run = run};
    bitset_each (unit, units)
        vec_push(&queue.units, &probing->suite->units.items[unit]);
    if (queue.units.count)
        qsort(queue.units.items, queue.units.count, sizeof(const Unit *), longest_first);
    probing->observer->steps_left(probing->observer->self, queue.units.count);
    task_call(task, run_workers, &queue);
    vec_free(&queue.units);
}
