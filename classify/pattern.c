/* A thin layer over PCRE2 that expands terms and remembers the first fault. */
#include "classify/pattern.h"

#include <ctype.h>

#include "base/str.h"
#include "base/strlist.h"

enum { MOST_GROUPS = 128, FIRST_STACK = 32 << 10, LARGEST_STACK = 4 << 20, HEAP_KIB = 16 << 10 };

Span span_of(const char *text) {
    return (Span){text, strlen(text)};
}

char *span_one_line(Span text) {
    char *squeezed = mem_alloc(text.length + 1, 1);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!isspace((unsigned char)text.bytes[i]))
            squeezed[length++] = text.bytes[i];
        else if (length && squeezed[length - 1] != ' ')
            squeezed[length++] = ' ';
    }
    length -= length && squeezed[length - 1] == ' ';
    char *line = str_printable(squeezed, length);
    free(squeezed);
    return line;
}

void captures_set(Captures *captures, const char *name, char *text) {
    vec_each (capture, captures)
        if (strcmp(capture->name, name) == 0) {
            str_set(&capture->text, text);
            return;
        }
    vec_push(captures, (Capture){name, text});
}

const char *captures_get_or(const Captures *captures, const char *name, const char *fallback) {
    vec_each (capture, captures)
        if (strcmp(capture->name, name) == 0)
            return capture->text;
    return fallback;
}

const char *captures_get(const Captures *captures, const char *name) {
    return captures_get_or(captures, name, NULL);
}

void captures_free(Captures *captures) {
    vec_each (capture, captures)
        free(capture->text);
    vec_free(captures);
}

void matcher_init(Matcher *matcher) {
    *matcher = (Matcher){.data = mem_checked(pcre2_match_data_create(MOST_GROUPS, NULL)),
                         .context = mem_checked(pcre2_match_context_create(NULL)),
                         .stack = pcre2_jit_stack_create(FIRST_STACK, LARGEST_STACK, NULL)};
    pcre2_jit_stack_assign(matcher->context, NULL, matcher->stack);
    pcre2_set_heap_limit(matcher->context, HEAP_KIB);
}

static void free_term(void *term) {
    if (term)
        pattern_free(term);
    free(term);
}

void matcher_define(Matcher *matcher, Pattern term) {
    Pattern *kept = mem_alloc(1, sizeof *kept);
    *kept = term;
    free_term(map_put(&matcher->terms, term.name, kept));
}

Pattern *matcher_term(const Matcher *matcher, const char *name) {
    return map_get(&matcher->terms, name);
}

size_t matcher_start(const Matcher *matcher) {
    return pcre2_get_ovector_pointer(matcher->data)[0];
}

size_t matcher_end(const Matcher *matcher) {
    return pcre2_get_ovector_pointer(matcher->data)[1];
}

void matcher_free(Matcher *matcher) {
    map_free(&matcher->terms, free_term);
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
    pcre2_jit_stack_free(matcher->stack);
}

/* The definitions go after the pattern, so that an error's offset is the one its author sees. */
static char *with_terms(const Matcher *matcher, const char *source) {
    Text whole = {0};
    StrList defined = {0};
    text_add(&whole, source);
    for (const char *call = whole.bytes; (call = strstr(call, "(?&"));) {
        call += strlen("(?&");
        size_t offset = (size_t)(call - whole.bytes);
        char *name = str_slice(call, strcspn(call, ")"));
        const Pattern *term = matcher_term(matcher, name);
        if (term && !strlist_has(&defined, name))
            text_printf(&whole, "(?(DEFINE)(?<%s>(?-i)%s))", name, term->source);
        strlist_take(&defined, name);
        call = whole.bytes + offset;
    }
    strlist_free(&defined);
    return text_take(&whole);
}

static bool refuse(Matcher *matcher, const Pattern *pattern, int code, size_t offset) {
    PCRE2_UCHAR why[160];
    pcre2_get_error_message(code, why, sizeof why);
    size_t length = strlen(pattern->source);
    return fail_input(&matcher->fault, "%s: \"%s\": %s at offset %zu of the pattern %s",
                      pattern->file, pattern->name, (char *)why, offset < length ? offset : length,
                      pattern->source);
}

bool pattern_compile(Matcher *matcher, Pattern *pattern) {
    if (pattern->code)
        return true;
    int code;
    size_t offset;
    char *whole = with_terms(matcher, pattern->source);
    pattern->code = pcre2_compile((PCRE2_SPTR)whole, PCRE2_ZERO_TERMINATED,
                                  PCRE2_DUPNAMES | PCRE2_NO_AUTO_CAPTURE | PCRE2_NEVER_UTF, &code,
                                  &offset, NULL);
    free(whole);
    if (!pattern->code)
        return refuse(matcher, pattern, code, offset);
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE); /* else pcre2_match interprets it */
    return true;
}

bool pattern_has_group(const Pattern *compiled, const char *name) {
    return compiled->code && pcre2_substring_number_from_name(compiled->code, (PCRE2_SPTR)name) !=
                                 PCRE2_ERROR_NOSUBSTRING;
}

bool pattern_find(Matcher *matcher, Pattern *pattern, Span text, size_t from) {
    if (!pattern_compile(matcher, pattern))
        return false;
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)text.bytes, text.length, from, 0,
                             matcher->data, matcher->context);
    if (result >= PCRE2_ERROR_NOMATCH)
        return result >= 0;
    PCRE2_UCHAR why[160];
    pcre2_get_error_message(result, why, sizeof why);
    return fail_input(&matcher->fault,
                      "%s: \"%s\": %s; anchor the pattern, or make its repeats possessive",
                      pattern->file, pattern->name, (char *)why);
}

/* A name must keep the spaces within it, or no tool would know it again. */
static char *case_name(Span text) {
    char *raw = str_slice(text.bytes, text.length), *trimmed = str_trim(raw);
    char *name =
        strpbrk(trimmed, "\n\t") ? span_one_line(text) : str_printable(trimmed, strlen(trimmed));
    free(raw);
    return name;
}

void pattern_capture(const Matcher *matcher, const Pattern *pattern, Span text,
                     Captures *captures) {
    uint32_t count, size;
    PCRE2_SPTR entry;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMEENTRYSIZE, &size);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_NAMETABLE, &entry);
    const size_t *offsets = pcre2_get_ovector_pointer(matcher->data);
    for (; count--; entry += size) {
        uint32_t group = (uint32_t)entry[0] << 8 | entry[1];
        size_t length;
        if (pcre2_substring_length_bynumber(matcher->data, group, &length) != 0 || !length)
            continue;
        const char *name = (const char *)entry + 2;
        Span found = {text.bytes + offsets[2 * (size_t)group], length};
        captures_set(captures, name,
                     str_equal(name, "case") ? case_name(found) : span_one_line(found));
    }
}

char *pattern_rewrite(Matcher *matcher, Pattern *pattern, const char *text) {
    Span whole = span_of(text);
    Text out = {0};
    size_t done = 0;
    while (pattern_find(matcher, pattern, whole, done) && matcher_end(matcher) > done) {
        const char *mark = (const char *)pcre2_get_mark(matcher->data);
        text_add_bytes(&out, text + done, matcher_start(matcher) - done);
        text_add(&out, mark ? mark : "");
        done = matcher_end(matcher);
    }
    text_add(&out, text + done);
    return text_take(&out);
}

void pattern_free(Pattern *pattern) {
    pcre2_code_free(pattern->code);
    pattern->code = NULL;
}

bool term_fits(Matcher *matcher, const char *term, Span text) {
    return pattern_find(matcher, matcher_term(matcher, term), text, 0);
}

char *term_capture(Matcher *matcher, const char *term, const char *group, Span text) {
    if (!term_fits(matcher, term, text))
        return NULL;
    Captures captures = {0};
    pattern_capture(matcher, matcher_term(matcher, term), text, &captures);
    char *value = str_dup(captures_get(&captures, group));
    captures_free(&captures);
    return value;
}
