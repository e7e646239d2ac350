/* A CMake suite's categories, and the edges of the build and the tests that belong to each. */
#pragma once

#include "build/suites/cmake/ctest.h"
#include "build/suites/cmake/targets.h"
#include "build/suites/program.h"

typedef struct {
    size_t edge;
    size_t unit;   /* NO_UNIT for what all need */
    bool optional; /* it is built if it can be, and the unit does not answer for it */
} Goal;

typedef VEC(Goal) Goals;
typedef VEC(size_t) TestIndices;

typedef struct {
    CtestTest ctest; /* for a program that ctest does not start, only `spec.folder` is set */
    size_t unit;
    size_t edge; /* of its program; else one that stands for all that it may need */
    enum {
        TEST_OF_PROGRAM,
        TEST_OF_FOLDER, /* it names no program of the build, but lies in a category's folder */
        TEST_OF_BUILD,  /* nothing shows what it needs, so that is all that ninja would build */
    } kind;
    Edges needs;                  /* what its command names and ninja would build */
    TestIndices after;            /* the tests that must end first, if they run at all */
    TestIndices setups, cleanups; /* of the fixtures that it requires */
} Test;

/* Tests that are categories of their own and run one program are a group, which its first unit
 * names. They pass or fail the build together. Every other unit is alone in its group. */
typedef struct {
    size_t first, next; /* the last has NO_UNIT for its next */
} Peers;

/* A default target that belongs to no category. */
typedef struct {
    size_t edge;
    bool needs_categories;
} Extra;

/* A link of some categories' objects into a combined program, outside the build. */
typedef struct {
    char *folder, *units;
    size_t users;
    bool linked;
} Relink;

typedef struct {
    Tree tree;
    Layout layout;
    Targets targets;
    const Target **programs; /* for each edge, the program that it links, or NULL */
    Map folders;             /* from absolute source and build folders to their category's name */
    Bitset *archives;        /* the edges of the targets that no test reads */
    Bitset *discovered;      /* those of the programs that have yet to be asked for their tests */
    Goals goals;             /* what ninja builds for each unit by default */
    VEC(Extra) extras;
    size_t *owners; /* for each edge its group, or NO_UNIT */
    Peers *peers;   /* for each unit */
    VEC(Test) tests;
    Test combined; /* its edge is NO_EDGE where there is none */
    CustomCommands custom;
    DeviceCheck device;
    bool builds_excluded; /* no test program is a default target, so they are built all the same */
    bool building;        /* ninja is at work */
    Bitset *linkable; /* units whose objects are known to be current; NULL until shared code is */
    VEC(Relink *) relinks;
    size_t relink_count, running_relinks;
} CmakeSuite;

/* model.c */
/* Reads the targets and finds the layout's folders. Until model_add_units, nothing has an owner. */
void model_read_targets(CmakeSuite *model);
void model_free(CmakeSuite *model);
/* The category whose folder holds this path, which is absolute or relative to the build; or NULL.
 */
const char *model_category_at(const CmakeSuite *model, const char *path);
/* The group that makes this path, or NO_UNIT. */
size_t model_owner(const CmakeSuite *model, const char *path);
/* Whether one of the units is in this group, which may be NO_UNIT. */
bool model_group_has(const CmakeSuite *model, size_t group, const Bitset *units);

static inline size_t model_group(const CmakeSuite *model, size_t unit) {
    return unit == NO_UNIT ? NO_UNIT : model->peers[unit].first;
}

/* model_units.c */
/* Fills in the suite's units, and the model's owners and tests. It takes the tests over. */
bool model_add_units(Suite *suite, CmakeSuite *model, CtestTests *tests, Error *error);

/* model_tests.c */
/* The first program of the build that the test's command names, or NULL. */
const Target *model_program_of(const CmakeSuite *model, const CtestTest *test);
/* Replaces the model's tests with these, which it takes over, and with the programs of the
 * categories that ctest does not know. */
void model_set_tests(const Suite *suite, CmakeSuite *model, CtestTests *tests);
void model_free_tests(CmakeSuite *model);
/* The test of this name, or else the first that runs the edge's program; or NULL. */
const Test *model_find_test(const CmakeSuite *model, size_t edge, const char *name);
/* How to run the test. It points into the model and into `*path`, which the caller frees. */
Program model_test_program(const CmakeSuite *model, const Test *test, char **path);
