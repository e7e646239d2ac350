/* Starts a finding's test as the suite would: with ctest's arguments, variables and verdict. */
#pragma once

#include "bisect/narrow/narrowing.h"
#include "build/suites/program.h"

/* It points into itself, so it must stay where it was made. */
typedef struct {
    Program program;
    TestSpec test; /* owns only its command */
    char *path;
} TestStart;

/* `path` is a relinked program, which `making` makes, or NULL for the suite's own program. Only the
 * finding's cases are run, once they have been narrowed. */
TestStart *test_start_new(const Narrowing *narrowing, const char *path,
                          const char *making) NEVER_NULL;
void test_start_free(TestStart *start);
Verdict test_start_probe(Task *task, NarrowSession *session, const Program *program);
