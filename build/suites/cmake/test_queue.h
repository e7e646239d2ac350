/* Runs tests side by side in an order that ctest allows: after the tests that they depend on,
 * between the setup and the cleanup of their fixtures, and one at a time for each resource lock. */
#pragma once

#include "build/suites/cmake/model.h"

typedef struct TestQueue TestQueue;

typedef struct {
    void *self;
    /* Whether the test may start now, and whether it never can. */
    bool (*is_built)(void *self, const Test *test);
    bool (*is_unbuildable)(void *self, const Test *test);
    /* Once for each test that was added, unless the task is cancelled. */
    void (*ended)(void *self, const Test *test, bool failed, Reaction reaction);
} TestListener;

TestQueue *test_queue_new(const Probing *probing, TestListener listener) NEVER_NULL;
void test_queue_free(TestQueue *queue);
/* Also adds the setup and cleanup tests that it needs, and appends those to `helpers`. The observer
 * does not hear of them unless they are added for their own sake. */
void test_queue_add(TestQueue *queue, size_t test, TestIndices *helpers);
/* Adds the tests that an added one depends on, since it may read what they leave, but for those of
 * the units that are `left_out`, which may be NULL. Appends them and their helpers to `earlier`. */
void test_queue_add_earlier(TestQueue *queue, size_t test, const Bitset *left_out,
                            TestIndices *earlier);
/* Starts what it can, as children of the task. Each child's argument goes to test_queue_finish. */
void test_queue_start(TestQueue *queue, Task *task);
void test_queue_finish(TestQueue *queue, void *child);
/* Ends the tests of this unit. Those that others need go on, unheard. */
void test_queue_drop(TestQueue *queue, size_t unit);
size_t test_queue_remaining(const TestQueue *queue);
