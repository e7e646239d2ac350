/* A CMake suite's categories, and the edges of the build that belong to each. */
#pragma once

#include "build/suites/cmake/tree.h"
#include "build/suites/program.h"

typedef struct {
    size_t unit, edge;
    char *folder; /* where it runs */
} TestProgram;

typedef struct {
    size_t edge;
    size_t unit; /* NO_UNIT for what all need */
} Goal;

typedef VEC(Goal) Goals;

/* A link of some categories' objects into a combined program, outside the build. */
typedef struct {
    char *folder, *units;
    size_t users;
    bool linked;
} Relink;

typedef struct {
    Tree tree;
    Layout layout;
    StrList env; /* for compiles and links */
    VEC(TestProgram) programs;
    Goals helpers;        /* the other programs and libraries that ninja builds in a category */
    size_t *owners;       /* for each edge its unit, or NO_UNIT */
    TestProgram combined; /* its edge is NO_EDGE where there is none */
    DeviceCheck device;
    bool building;    /* a plan is under way */
    Bitset *linkable; /* units whose objects are known to be current; NULL until shared code is */
    VEC(Relink *) relinks;
    size_t relink_count;
} CmakeSuite;

/* Fills in the suite's units, and the model's programs and owners. */
bool model_discover(Suite *suite, CmakeSuite *model, Error *error);
/* The unit that makes this path, or NO_UNIT. */
size_t model_owner(const CmakeSuite *model, const char *path);
/* NULL unless the edge links one. */
const TestProgram *model_program(const CmakeSuite *model, size_t edge);
