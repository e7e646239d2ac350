/* How ctest would start one test, and how it would judge what came of it. */
#pragma once

#include "build/process/job.h"

typedef struct {
    char *name;
    StrList command; /* an emulator or a launcher, if there is one; the program; its arguments */
    char *folder;
    StrList env;    /* laid over the suite's: NAME=VALUE sets, NAME unsets */
    double timeout; /* 0 for none */
    size_t processors;
    bool alone;
    StrList required_files;
    char *failed_fixture; /* a setup test that it needs and that did not pass, or NULL */

    StrList pass_patterns, fail_patterns, skip_patterns; /* CMake's regular expressions */
    bool has_skip_code;
    int skip_code;
    bool will_fail, disabled;

    /* An sh command that has ctest run it. NULL where `command` and its exit status say all. */
    char *ctest_script;
    /* If not empty, only ctest can start or judge it, and this command has ctest do both. */
    StrList ctest_words;
} TestSpec;

typedef enum { TEST_PASSED, TEST_FAILED, TEST_SKIPPED } TestOutcome;

/* Whether it starts at all, and passes exactly when it exits with 0 or its skip code. */
bool test_spec_is_plain(const TestSpec *test);
/* What to start. Where ctest would not start the test, that is a command which prints why. */
StrList test_spec_words(const TestSpec *test);
/* Where to start them. If its own folder is missing they only say so, from the root. */
const char *test_spec_folder(const TestSpec *test);
/* Judges a run of those words. A reason that the output does not show is added to the log. */
TestOutcome test_spec_judge(const TestSpec *test, const JobResult *job, const char *log);
/* One of its patterns as an extended expression of POSIX. */
char *test_spec_posix_pattern(const char *pattern) NEVER_NULL;
void test_spec_free(TestSpec *test);
