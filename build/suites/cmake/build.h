/* One keep-going build by ninja, in which each command runs as a step of its category. */
#pragma once

#include "build/suites/cmake/model.h"

typedef struct Build Build;

/* Each may be NULL. */
typedef struct {
    void *self;
    /* Once for each edge that is a goal, when it is up to date. */
    void (*reached)(void *self, size_t edge);
    /* A step of this unit has been judged. Not called for shared code. */
    void (*judged)(void *self, size_t unit, bool failed, Reaction reaction);
    /* The number of steps that are still to come may have changed. */
    void (*progressed)(void *self);
} BuildListener;

/* The goals and `hurried`, which may be NULL, must outlast it. */
Build *build_new(const Probing *probing, const Goals *goals, const Bitset *hurried,
                 BuildListener listener) NEVER_NULL;
void build_free(Build *build);
/* A TaskBody, whose argument is the build. It waits for any other build in the same folder. */
void build_run(Task *task, void *argument);
/* Spends nothing more on what only this unit needs. */
void build_drop(Build *build, size_t unit);
size_t build_steps_left(const Build *build);
bool build_has_reached(const Build *build, size_t edge);
/* Whether the observer asked for everything to stop, or there was an error. */
bool build_was_stopped(const Build *build);

/* All of the above in one call. Returns whether every goal was reached. */
bool build_goals(Task *task, const Probing *probing, const Goals *goals);
