/* The forms of the lines are data: the terms of classify/rules/terms.json that are named here. */
#include "classify/backtrace.h"

#include "base/str.h"
#include "classify/reader.h"

enum { MOST_FRAMES = 5 };

/* A later line replaces what an earlier one said, since LLVM prints the innermost entry last. */
static void keep_latest(char **slot, char *found) {
    if (found)
        str_set(slot, found);
}

void backtrace_read_before(Backtrace *backtrace, Matcher *matcher, Span before) {
    keep_latest(&backtrace->pass, term_capture(matcher, "gcc_pass", "pass", before));
    keep_latest(&backtrace->function, term_capture(matcher, "gcc_function", "function", before));
}

void backtrace_read_after(Backtrace *backtrace, Matcher *matcher, Span after) {
    while (after.length && backtrace->frames.count < MOST_FRAMES) {
        Span line = span_next_line(&after);
        if (term_fits(matcher, "dump_end", line))
            break;
        keep_latest(&backtrace->activity, term_capture(matcher, "dump_entry", "text", line));
        keep_latest(&backtrace->pass, term_capture(matcher, "dump_pass", "pass", line));
        keep_latest(&backtrace->function, term_capture(matcher, "dump_function", "function", line));
        char *frame = term_capture(matcher, "dump_frame", "function", line);
        if (frame && !term_fits(matcher, "dump_plumbing", span_of(frame)))
            strlist_add_once(&backtrace->frames, frame);
        free(frame);
    }
}

void backtrace_clear(Backtrace *backtrace) {
    free(backtrace->pass);
    free(backtrace->function);
    free(backtrace->activity);
    strlist_free(&backtrace->frames);
    *backtrace = (Backtrace){0};
}

/* How many bytes at `at` belong to a name although they look like brackets; 0 for none. */
static size_t literal_length(const char *at) {
    static const char ANONYMOUS[] = "(anonymous namespace)", OPERATOR[] = "operator";
    if (str_starts(at, ANONYMOUS))
        return strlen(ANONYMOUS);
    if (str_starts(at, "operator()"))
        return strlen("operator()");
    return str_starts(at, OPERATOR) ? strlen(OPERATOR) + strspn(at + strlen(OPERATOR), "<>=-*&")
                                    : 0;
}

char *function_name_in(const char *declaration) {
    Text name = {0};
    size_t depth = 0;
    if (strstr(declaration, "decltype(auto) "))
        declaration = strstr(declaration, "decltype(auto) ") + strlen("decltype(auto) ");
    for (const char *at = declaration; *at && (depth || *at != '(' || literal_length(at)); at++) {
        size_t literal = depth ? 0 : literal_length(at);
        if (literal) {
            text_add_bytes(&name, at, literal);
            at += literal - 1;
        } else if (*at == '<' || (depth && *at == '>')) {
            depth = *at == '<' ? depth + 1 : depth - 1;
        } else if (!depth && strchr(" *&", *at)) {
            text_clear(&name); /* what came before was part of the return type */
        } else if (!depth) {
            text_add_char(&name, *at);
        }
    }
    return text_take(&name);
}
