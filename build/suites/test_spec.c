#include "build/suites/test_spec.h"

#include <regex.h>
#include <stdio.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/process/environment.h"

static bool exists_from(const char *folder, const char *name, bool (*exists)(const char *)) {
    char *path = path_join(folder, name);
    bool found = exists(path);
    free(path);
    return found;
}

static bool can_execute(const TestSpec *test) {
    const char *program = test->command.items[0];
    if (strchr(program, '/'))
        return exists_from(test->folder, program, path_is_program);
    char *found = path_find_program(program, environment_get(&test->env, "PATH"));
    bool executable = found != NULL;
    free(found);
    return executable;
}

/* Why ctest would count the test as failed without starting it, in ctest's words; or NULL. */
static char *obstacle_of(const TestSpec *test) {
    if (test->failed_fixture)
        return str_format("Failed test dependencies: %s", test->failed_fixture);
    if (!path_is_folder(test->folder))
        return str_format("Failed to change working directory to %s", test->folder);
    vec_each (file, &test->required_files)
        if (!exists_from(test->folder, *file, path_exists))
            return str_format("Unable to find required file: %s", *file);
    return can_execute(test) ? NULL
                             : str_format("Unable to find executable: %s", test->command.items[0]);
}

static bool reads_output(const TestSpec *test) {
    return test->ctest_words.count || test->pass_patterns.count || test->fail_patterns.count ||
           test->skip_patterns.count;
}

bool test_spec_is_plain(const TestSpec *test) {
    char *obstacle = obstacle_of(test);
    bool plain = !obstacle && !test->disabled && !test->will_fail && !reads_output(test);
    free(obstacle);
    return plain;
}

static const char NOT_RUN[] = "error: ctest would not run this test: ";

StrList test_spec_words(const TestSpec *test) {
    StrList words = {0};
    char *obstacle = test->disabled ? str_dup("it is disabled") : obstacle_of(test);
    if (obstacle)
        strlist_add_words(&words, "/bin/sh", "-c", "printf '%s%s\\n' \"$0\" \"$1\"; exit 1",
                          NOT_RUN, obstacle, NULL);
    else
        strlist_add_all(&words, test->ctest_words.count ? &test->ctest_words : &test->command);
    free(obstacle);
    return words;
}

const char *test_spec_folder(const TestSpec *test) {
    return path_is_folder(test->folder) ? test->folder : "/";
}

/* CMake's expressions are POSIX's extended ones, but that braces are plain characters, and that a
 * backslash makes any character plain. */
char *test_spec_posix_pattern(const char *pattern) {
    Text out = {0};
    for (const char *at = pattern; *at; at++) {
        const char *first = at + 1 + (*at == '[' && at[1] == '^');
        const char *close = *at == '[' && *first ? strchr(first + 1, ']') : NULL;
        if (close) {
            text_add_bytes(&out, at, (size_t)(close + 1 - at));
            at = close;
            continue;
        }
        bool escaped = *at == '\\' && at[1];
        at += escaped;
        if (strchr(escaped ? "^$.[()|?+*\\{" : "{", *at))
            text_add_char(&out, '\\');
        text_add_char(&out, *at);
    }
    return text_take(&out);
}

/* The first pattern that the output matches, or NULL. One that is not valid matches nothing. */
static const char *first_match(const StrList *patterns, const char *output) {
    vec_each (pattern, patterns) {
        char *posix = test_spec_posix_pattern(*pattern);
        regex_t compiled;
        bool valid = regcomp(&compiled, posix, REG_EXTENDED | REG_NOSUB) == 0;
        bool matches = valid && regexec(&compiled, output, 0, NULL, 0) == 0;
        if (valid)
            regfree(&compiled);
        free(posix);
        if (matches)
            return *pattern;
    }
    return NULL;
}

/* ctest reads the output as lines, and ends each with a bare newline. */
static char *output_of(const char *log) {
    Text bytes = {0};
    file_read(log, SIZE_MAX, &bytes, &(Error){0});
    if (bytes.length && bytes.bytes[bytes.length - 1] != '\n')
        text_add_char(&bytes, '\n');
    char *output = str_replace(text_view(&bytes), "\r\n", "\n");
    text_free(&bytes);
    return output;
}

/* Why the output makes the test fail, or NULL. */
static char *fault_in_output(const TestSpec *test, const char *output) {
    const char *found = first_match(&test->fail_patterns, output);
    if (found)
        return str_format("Error regular expression found in output. Regex=[%s]", found);
    if (!test->pass_patterns.count || first_match(&test->pass_patterns, output))
        return NULL;
    return str_format("Required regular expression not found. Regex=[%s]",
                      test->pass_patterns.items[0]);
}

static void add_reason(const char *log, const char *reason) {
    FILE *file = fopen(log, "ae");
    if (file) {
        fprintf(file, "\nerror: %s\n", reason);
        fclose(file);
    }
}

TestOutcome test_spec_judge(const TestSpec *test, const JobResult *job, const char *log) {
    if (test->disabled)
        return TEST_SKIPPED;
    if (job->end != JOB_EXITED)
        return TEST_FAILED;
    if (test->ctest_words.count)
        return job->code                          ? TEST_FAILED
               : file_mentions(log, "***Skipped") ? TEST_SKIPPED
                                                  : TEST_PASSED;
    char *output = reads_output(test) || test->will_fail ? output_of(log) : str_dup("");
    char *fault = fault_in_output(test, output);
    bool succeeded = !fault && (job->code == 0 || test->pass_patterns.count);
    TestOutcome outcome = succeeded != test->will_fail ? TEST_PASSED : TEST_FAILED;
    if (str_starts(output, NOT_RUN))
        outcome = TEST_FAILED;
    else if ((test->has_skip_code && job->code == test->skip_code) ||
             first_match(&test->skip_patterns, output))
        outcome = TEST_SKIPPED;
    else if (outcome == TEST_FAILED && (fault || succeeded))
        add_reason(log, fault ? fault : "the test succeeded, but it is marked WILL_FAIL");
    free(fault);
    free(output);
    return outcome;
}

void test_spec_free(TestSpec *test) {
    StrList *lists[] = {&test->command,       &test->env,           &test->required_files,
                        &test->pass_patterns, &test->fail_patterns, &test->skip_patterns,
                        &test->ctest_words};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strlist_free(lists[i]);
    free(test->name);
    free(test->folder);
    free(test->failed_fixture);
    free(test->ctest_script);
}
