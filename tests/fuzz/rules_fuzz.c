/* Any text as a rule file: it is refused with a message, or its rules can read a log, which here is
 * that same text. */
#include "classify/classify.h"
#include "tests/fuzz/scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *folder = scratch_new();
    StrList files = {0};
    strlist_take(&files, scratch_put(folder, "rules.json", data, size));
    Error error = {0};
    Rules *rules = rules_load(&files, &error);
    Findings findings = {0};
    LogContext failed = {LOG_COMMAND, .status = 1};
    bool read = rules && classify_log(rules, files.items[0], &failed, &findings, &error);
    if (!read && error.status != EXIT_BAD_INPUT)
        abort();
    findings_free(&findings);
    rules_free(rules);
    strlist_free(&files);
    scratch_free(folder);
    return 0;
}
