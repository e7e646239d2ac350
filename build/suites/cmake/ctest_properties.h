/* Turns ctest's JSON into tests, with what each property means for how a test starts and is judged.
 */
#pragma once

#include "base/json.h"
#include "build/suites/cmake/ctest.h"

#define TEST_FILE_NAME "CTestTestfile.cmake"
/* Each listed command starts with a program that exists, and the file that defines the test. */
enum { ADDED_WORDS = 2 };

typedef struct {
    const Tree *tree;
    char *ctest;
    StrList env; /* of tests */
    double default_timeout;
    bool has_resources; /* the build names a file of them */
    bool generates_resources;
    char
        *own_folder; /* in which ctest runs a test, so that its logs in the build stay the user's */
} Listing;

/* `list` may be NULL. */
void ctest_read_tests(Listing *listing, const cJSON *list, CtestTests *tests);
