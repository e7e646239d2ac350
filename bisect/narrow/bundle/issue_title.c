#include "bisect/narrow/bundle/issue_title.h"

#include <libiberty/demangle.h>

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "classify/signature.h"

enum { LONGEST_MESSAGE = 110, LONGEST_NAME = 80 };

/* SYCL names a kernel after the type information of its name class. */
char *issue_readable_name(const char *name) {
    static const char KERNEL[] = "typeinfo name for ";
    char *plain = str_starts(name, "_Z") ? cplus_demangle_v3(name, DMGL_PARAMS | DMGL_ANSI) : NULL;
    char *readable =
        str_format("%s", !plain ? name : plain + (str_starts(plain, KERNEL) ? strlen(KERNEL) : 0));
    free(plain);
    return readable;
}

/* Inside a code span only a backtick means anything. */
static void add_code(Text *out, const char *lead, const char *text, size_t longest) {
    char *line = str_printable(text, strcspn(text, "\r\n"));
    str_set(&line, str_replace(line, "`", "'"));
    str_set(&line, text_shortened(line, longest));
    if (*str_trim(line))
        text_printf(out, "%s`%s`", lead, str_trim(line));
    free(line);
}

static void add_name(Text *out, const char *lead, const char *name) {
    char *readable = issue_readable_name(name);
    add_code(out, lead, readable, LONGEST_NAME);
    free(readable);
}

/* A message starts with where it is from and how grave it is, which the title says otherwise. */
static const char *without_lead(const char *message) {
    static const char *const LEADS[] = {
        "error in backend: ", "LLVM ERROR: ", "fatal : ", "error : ", "error: ", "crashed in "};
    for (size_t at = 0; at < COUNT_OF(LEADS); at++)
        if (strstr(message, LEADS[at]))
            return strstr(message, LEADS[at]) + strlen(LEADS[at]);
    return message;
}

/* Sizes are written in hexadecimal too, but have fewer digits. */
static bool has_address(const char *message) {
    static const size_t FEWEST_DIGITS = 8;
    for (const char *at = message; (at = strstr(at, "0x")); at++)
        if (strspn(at + 2, "0123456789abcdefABCDEF") >= FEWEST_DIGITS)
            return true;
    return false;
}

/* Addresses would crowd out the rest of a message, and the signature has none. */
static const char *summary_of(const Finding *finding) {
    const char *after_class = finding->signature ? strstr(finding->signature, ": ") : NULL;
    return has_address(finding->message) && after_class ? after_class + strlen(": ")
                                                        : without_lead(finding->message);
}

static const char *verb_for(const Finding *finding) {
    return finding_is(finding, "timeout")                                               ? " hangs"
           : finding_is(finding, "test-crash") || finding_is(finding, "compiler-crash") ? " crashes"
                                                                                        : " fails";
}

static void add_place(Text *out, const Finding *finding) {
    if (finding->cases.count)
        add_code(out, " in the case ", finding->cases.items[finding->cases.count - 1],
                 LONGEST_NAME);
    else if (finding->narrow.kernels.count)
        add_name(out, " in the kernel ",
                 finding->narrow.call_chain.count ? finding->narrow.call_chain.items[0]
                                                  : finding->narrow.kernels.items[0]);
    else if (finding->function && finding->stage != STAGE_RUN)
        add_name(out, " in the function ", finding->function);
    else if (finding->sources.count && finding->stage != STAGE_RUN)
        add_code(out, " on ", path_name(finding->sources.items[0]), LONGEST_NAME);
}

char *issue_title(const Finding *finding, const char *compiler) {
    Text out = {0};
    bool ran = finding->stage == STAGE_RUN;
    const char *subject =
        ran ? str_or(finding->test, finding->target) : str_or(finding->tool, compiler);
    add_code(&out, "", subject ? path_name(subject) : ran ? "test" : "build", LONGEST_NAME);
    text_add(&out, verb_for(finding));
    add_place(&out, finding);
    if (ran && compiler)
        add_code(&out, " with ", compiler, LONGEST_NAME);
    if (finding->narrow.optimised_source && finding->pass)
        add_code(&out, " after the pass ", finding->pass, LONGEST_NAME);
    if (finding->message && !finding_is(finding, "timeout"))
        add_code(&out, ": ", summary_of(finding), LONGEST_MESSAGE);
    return text_take(&out);
}
