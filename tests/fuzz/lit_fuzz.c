/* Any bytes as the results that lit wrote. No output may grow past its limit. */
#include "build/suites/lit/output.h"
#include "tests/fuzz/scratch.h"

enum { LOG_SIZE = 4096 };

static void check_result(void *self, const LitResult *result) {
    (void)self;
    if (strlen(result->output) > (size_t)2 * LOG_SIZE)
        abort();
    free(lit_failing_run_line(result->output));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *folder = scratch_new(), *path = scratch_put(folder, "results", data, size);
    lit_read_results(path, LOG_SIZE, check_result, NULL);
    free(path);
    scratch_free(folder);
    return 0;
}
