/* Reads what lit writes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;   /* the full name */
    const char *code;   /* PASS, FAIL, XPASS and so on */
    const char *output; /* without NUL bytes, and cut to a head and a tail */
    double seconds;
} LitResult;

typedef void LitResultSink(void *self, const LitResult *result);

/* Passes on each test of the JSON file that lit wrote, with about `log_size` bytes of its output at
 * most. False if the file is missing or was cut short. */
bool lit_read_results(const char *path, size_t log_size, LitResultSink *sink, void *self);
bool lit_code_fails(const char *code);

/* The command of the RUN line at which a test's output ends, as lit expanded it; or NULL. */
char *lit_failing_run_line(const char *output);
