/* The tests of a build, as ctest lists them. */
#pragma once

#include "build/suites/cmake/tree.h"
#include "build/suites/test_spec.h"

typedef struct {
    TestSpec spec;
    char *defined_in; /* the folder of the build that has its add_test */
    bool discovered;  /* by asking a program for its cases, so the list changes with the program */
    StrList depends;  /* the tests that must end first, those of its fixtures among them */
    StrList locks;
    StrList fixtures_required, fixtures_set_up, fixtures_cleaned_up;
} CtestTest;

typedef VEC(CtestTest) CtestTests;

/* The commands that the build's CTestCustom.cmake has ctest run around all its tests. */
typedef struct {
    StrList before, after;
} CustomCommands;

/* Works before the programs are built, and writes nothing into the build. */
bool ctest_list(Task *task, const Suite *suite, const Tree *tree, CtestTests *tests,
                CustomCommands *custom, Error *error);
void ctest_test_free(CtestTest *test);
