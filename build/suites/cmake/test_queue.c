#include "build/suites/cmake/test_queue.h"

#include "base/str.h"

typedef struct {
    Test *test;
    TestQueue *queue;
    enum { RUN_UNWANTED, RUN_WAITING, RUN_STARTED, RUN_ENDED } state;
    bool reported; /* to the observer and the listener */
    bool helps;    /* it sets up or cleans up for another test */
    bool precedes; /* another test depends on it */
    bool failed;
    Reaction reaction;
    Task *task;
} QueuedTest;

typedef VEC(QueuedTest *) QueuedTests;

struct TestQueue {
    const Probing *probing;
    CmakeSuite *model;
    TestListener listener;
    QueuedTest *tests; /* beside the model's */
    QueuedTests waiting, running;
    bool sorted;
    Daemons daemons; /* such as a server that a setup test has started */
};

TestQueue *test_queue_new(const Probing *probing, TestListener listener) {
    CmakeSuite *model = probing->suite->own;
    TestQueue *queue = mem_alloc(1, sizeof *queue);
    *queue = (TestQueue){probing, model, listener,
                         .tests = mem_alloc(model->tests.count + 1, sizeof(QueuedTest))};
    for (size_t i = 0; i < model->tests.count; i++)
        queue->tests[i] = (QueuedTest){&model->tests.items[i], .queue = queue};
    return queue;
}

void test_queue_free(TestQueue *queue) {
    daemons_end(&queue->daemons);
    vec_free(&queue->waiting);
    vec_free(&queue->running);
    free(queue->tests);
    free(queue);
}

static void want(TestQueue *queue, size_t index, TestIndices *helpers) {
    QueuedTest *own = &queue->tests[index];
    if (own->state != RUN_UNWANTED)
        return;
    own->state = RUN_WAITING;
    vec_push(&queue->waiting, own);
    const TestIndices *lists[] = {&own->test->setups, &own->test->cleanups};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        vec_each (helper, lists[i]) {
            queue->tests[*helper].helps = true;
            vec_push(helpers, *helper);
            want(queue, *helper, helpers);
        }
}

void test_queue_add(TestQueue *queue, size_t test, TestIndices *helpers) {
    queue->tests[test].reported = true;
    want(queue, test, helpers);
}

void test_queue_add_earlier(TestQueue *queue, size_t test, const Bitset *left_out,
                            TestIndices *earlier) {
    TestIndices pending = {0};
    vec_push(&pending, test);
    while (pending.count) {
        const Test *later = queue->tests[pending.items[--pending.count]].test;
        vec_each (index, &later->after) {
            QueuedTest *own = &queue->tests[*index];
            if (own->precedes || (left_out && bitset_has(left_out, own->test->unit)))
                continue;
            own->precedes = true;
            vec_push(earlier, *index);
            vec_push(&pending, *index);
            want(queue, *index, earlier);
        }
    }
    vec_free(&pending);
}

static Reaction pass_on_step(Task *task, void *self, const Step *step) {
    const QueuedTest *own = self;
    const Observer *observer = own->queue->probing->observer;
    return own->reported ? observer->step_finished(task, observer->self, step) : REACT_GO_ON;
}

static uint64_t pass_on_memory(void *self, Stage stage, const char *target) {
    const Observer *observer = ((const QueuedTest *)self)->queue->probing->observer;
    return observer->peak_memory(observer->self, stage, target);
}

static const char *failed_setup(const QueuedTest *own) {
    vec_each (index, &own->test->setups)
        if (own->queue->tests[*index].failed)
            return own->queue->tests[*index].test->ctest.spec.name;
    return NULL;
}

static bool is_needed(const QueuedTest *own) {
    return own->helps || own->precedes;
}

static void run_test(Task *task, void *argument) {
    QueuedTest *own = argument;
    const Probing *probing = own->queue->probing;
    Probing muted = *probing;
    muted.observer = &(Observer){own, pass_on_step, .peak_memory = pass_on_memory};
    str_set(&own->test->ctest.spec.failed_fixture, str_dup(failed_setup(own)));
    char *path;
    Program program = model_test_program(own->queue->model, own->test, &path);
    program.daemons = is_needed(own) ? &own->queue->daemons : NULL;
    Step step;
    own->reaction = program_run(task, own->reported && !own->helps ? probing : &muted,
                                &own->queue->model->device, &program, &step);
    own->failed = step.failed;
    free(path);
}

static bool shares_lock(const Test *test, const Test *other) {
    vec_each (lock, &test->ctest.locks)
        if (strlist_has(&other->ctest.locks, *lock))
            return true;
    return false;
}

static bool is_its_turn(const TestQueue *queue, const Test *test) {
    vec_each (index, &test->after)
        if (queue->tests[*index].state == RUN_WAITING || queue->tests[*index].state == RUN_STARTED)
            return false;
    vec_each_pointer (other, &queue->running)
        if (shares_lock(test, other->test))
            return false;
    return true;
}

static void end(TestQueue *queue, QueuedTest *own) {
    own->state = RUN_ENDED;
    if (own->reported)
        queue->listener.ended(queue->listener.self, own->test, own->failed, own->reaction);
}

static double seconds_of(const QueuedTest *own) {
    return own->queue->probing->suite->units.items[own->test->unit].test_seconds;
}

static int longest_first(const void *left, const void *right) {
    const QueuedTest *one = *(QueuedTest *const *)left, *other = *(QueuedTest *const *)right;
    if (seconds_of(one) != seconds_of(other))
        return seconds_of(one) > seconds_of(other) ? -1 : 1;
    return (one > other) - (one < other);
}

/* Takes out the first waiting test that can start, or that never will. */
static QueuedTest *take_next(TestQueue *queue) {
    const TestListener *listener = &queue->listener;
    for (size_t i = 0; i < queue->waiting.count; i++) {
        QueuedTest *own = queue->waiting.items[i];
        if (own->state != RUN_WAITING || listener->is_unbuildable(listener->self, own->test) ||
            (listener->is_built(listener->self, own->test) && is_its_turn(queue, own->test))) {
            vec_remove(&queue->waiting, i);
            return own;
        }
    }
    return NULL;
}

void test_queue_start(TestQueue *queue, Task *task) {
    if (!queue->sorted && queue->waiting.count)
        qsort(queue->waiting.items, queue->waiting.count, sizeof(QueuedTest *), longest_first);
    queue->sorted = true;
    for (QueuedTest *own; queue->running.count < job_slots(task) && !task_cancelled(task) &&
                          (own = take_next(queue));) {
        if (own->state != RUN_WAITING)
            continue;
        if (queue->listener.is_unbuildable(queue->listener.self, own->test)) {
            own->state = RUN_ENDED;
            own->failed = true;
            if (own->reported)
                queue->listener.ended(queue->listener.self, own->test, false, REACT_GO_ON);
            continue;
        }
        own->state = RUN_STARTED;
        own->task = task_spawn(task, run_test, own);
        vec_push(&queue->running, own);
    }
}

void test_queue_finish(TestQueue *queue, void *child) {
    for (size_t i = queue->running.count; i--;)
        if (queue->running.items[i] == child)
            vec_remove(&queue->running, i);
    end(queue, child);
}

static void silence(TestQueue *queue, QueuedTest *own) {
    own->reported = false;
    queue->listener.ended(queue->listener.self, own->test, false, REACT_GO_ON);
}

void test_queue_drop(TestQueue *queue, size_t unit) {
    vec_each_pointer (own, &queue->running) {
        if (own->test->unit == unit && own->reported && is_needed(own))
            silence(queue, own);
        else if (own->test->unit == unit && own->reported)
            task_cancel(own->task);
    }
    vec_each_pointer (own, &queue->waiting) {
        if (own->test->unit != unit || !own->reported)
            continue;
        own->state = is_needed(own) ? RUN_WAITING : RUN_ENDED;
        silence(queue, own);
    }
}

size_t test_queue_remaining(const TestQueue *queue) {
    return queue->waiting.count + queue->running.count;
}
