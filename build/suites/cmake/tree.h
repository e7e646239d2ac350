/* One build folder, configured and read: its cache, its graph, its tools and its records. */
#pragma once

#include "build/process/runner.h"
#include "build/suites/cmake/cache.h"
#include "build/suites/records/records.h"
#include "build/suites/step.h"

typedef enum {
    TREE_OURS,
    TREE_THEIRS,   /* the user's, configured with the arguments that the user gave */
    TREE_AS_FOUND, /* the user's, whose configuration must not change */
} Ownership;

typedef struct {
    char *folder;
    Ownership ownership;
    const char *exclude_variable;
    char *focus; /* in one of ours: an argument that sets that variable for this configure only; or
                    NULL */
    bool has_preset_environment; /* it has been added to the suite's, if there is any */
    CmakeCache cache;
    NinjaGraph *graph;
    Toolchain toolchain;
    StrList env; /* for compiles and links */
    Ninja ninja;
    Records *records;
    Runner *lock_holder; /* NULL unless `lock` is held */
    int lock;
} Tree;

/* Takes a tree with its folder and ownership set. False with no error means that CMake failed, as
 * the observer has heard, or that the task was cancelled. */
bool tree_open(Task *task, const Probing *probing, Tree *tree, const StrList *arguments);
void tree_close(Tree *tree);
