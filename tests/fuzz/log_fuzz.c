/* Any bytes as a log, of the kind that the first byte picks: a failed command always has a finding,
 * and every finding is valid text. */
#include "classify/classify.h"
#include "tests/fuzz/scratch.h"

static Rules *built_in_rules(void) {
    // NOLINTNEXTLINE(*-non-const-global-variables): libFuzzer passes no context
    static Rules *rules;
    return rules ? rules : (rules = mem_checked(rules_load(NULL, &(Error){0})));
}

static bool is_printable(const char *text) {
    char *printable = text ? str_printable(text, strlen(text)) : NULL;
    bool same = text && str_equal(printable, text);
    free(printable);
    return same;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int how = size ? data[0] : 0;
    LogContext context = {(LogKind)(how % 4), .status = 1, .timed_out = how % 4 && how & 4,
                          .explain = how & 8};
    char *folder = scratch_new(),
         *path = scratch_put(folder, "log", data + (size > 0), size - (size > 0));
    Error error = {0};
    Findings findings = {0};
    if (classify_log(built_in_rules(), path, &context, &findings, &error)
            ? context.kind != LOG_PASTED && !findings.count
            : context.kind != LOG_PASTED || !error.status)
        abort();
    vec_each_pointer (finding, &findings)
        if (!class_advice(finding->class) || !is_printable(finding->message) ||
            !is_printable(finding->signature))
            abort();
    findings_free(&findings);
    free(path);
    scratch_free(folder);
    return 0;
}
