/* Matches one rule against one line, and gathers what the lines around it add. */
#include "classify/evidence.h"

#include "base/str.h"
#include "classify/signature.h"

enum { LINES_BEFORE = 3, LINES_AFTER = 6, EXCERPT_WIDTH = 240 };
enum { CRASH_LINES = 80, MOST_FRAMES = 5, CONTINUATION_LINES = 12, MOST_MENTIONS = 64 };

static size_t count_lines(Span text) {
    size_t count = 0;
    for (; text.length; count++)
        span_next_line(&text);
    return count;
}

/* What `next` captured continues the key line. */
static void add_continuation(Evidence *evidence, const Captures *more) {
    static const char *const SHOWN[] = {"text", "code", "symbol", "signal", "prose", "aside"};
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++)
        if (captures_get(more, SHOWN[i]))
            str_set(&evidence->message,
                    str_format("%s %s", evidence->message, captures_get(more, SHOWN[i])));
    vec_each (capture, more)
        captures_set(&evidence->captures, capture->name, str_dup(capture->text));
}

bool evidence_match(Evidence *evidence, Rule *rule, Matcher *matcher, Reader *reader,
                    const Line *line, size_t *quoted) {
    if (!pattern_find(matcher, &rule->pattern, line->text, 0))
        return false;
    Captures captures = {0};
    pattern_capture(matcher, &rule->pattern, line->text, &captures);
    Span ahead = rule->next.source ? reader_ahead(reader, rule->lines) : (Span){0};
    if (rule->next.source && !pattern_find(matcher, &rule->next, ahead, 0)) {
        captures_free(&captures);
        return false;
    }
    *evidence = (Evidence){.rule = rule, .captures = captures, .line = line->number, .count = 1};
    evidence->message = span_one_line(rule->role == ROLE_TEXT ? span_of("") : line->text);
    *quoted = rule->quotes ? count_lines((Span){ahead.bytes, matcher_end(matcher)}) : 0;
    if (rule->next.source) {
        Captures more = {0};
        pattern_capture(matcher, &rule->next, ahead, &more);
        add_continuation(evidence, &more);
        captures_free(&more);
    }
    return true;
}

static char *make_key(const Evidence *evidence, Matcher *matcher) {
    const Rule *rule = evidence->rule;
    if (rule->signature)
        return signature_expand(matcher, rule->signature, &evidence->captures);
    if (rule->role != ROLE_CAUSE)
        return signature_of_unknown(matcher, evidence->message);
    return signature_of_message(matcher,
                                captures_get_or(&evidence->captures, "text", evidence->message));
}

const char *evidence_key(Evidence *evidence, Matcher *matcher) {
    if (!evidence->key)
        evidence->key = make_key(evidence, matcher);
    return evidence->key;
}

void evidence_add_excerpt(Text *excerpt, Span lines) {
    while (lines.length) {
        Span line = span_next_line(&lines);
        char *whole = str_printable(line.bytes,
                                    line.length > EXCERPT_WIDTH ? EXCERPT_WIDTH + 4 : line.length);
        char *shown = text_shortened(whole, EXCERPT_WIDTH);
        if (*shown)
            text_printf(excerpt, "%s%s", excerpt->length ? "\n" : "", shown);
        free(shown);
        free(whole);
    }
}

/* The term's group of that name in the line, or NULL. */
static char *captured(Matcher *matcher, const char *term, const char *group, Span line) {
    Pattern *pattern = matcher_term(matcher, term);
    if (!pattern_find(matcher, pattern, line, 0))
        return NULL;
    Captures captures = {0};
    pattern_capture(matcher, pattern, line, &captures);
    char *value = str_dup(captures_get(&captures, group));
    captures_free(&captures);
    return value;
}

static void read_stack_dump(Evidence *evidence, Matcher *matcher, Span lines) {
    while (lines.length && evidence->frames.count < MOST_FRAMES) {
        Span line = span_next_line(&lines);
        if (pattern_find(matcher, matcher_term(matcher, "dump_end"), line, 0))
            break;
        char *pass = captured(matcher, "dump_pass", "pass", line);
        if (pass)
            str_set(&evidence->pass, pass); /* the innermost comes last */
        char *function = captured(matcher, "dump_function", "function", line);
        if (function)
            str_set(&evidence->function, function);
        char *frame = captured(matcher, "dump_frame", "function", line);
        if (frame &&
            !pattern_find(matcher, matcher_term(matcher, "dump_plumbing"), span_of(frame), 0))
            strlist_add_once(&evidence->frames, frame);
        free(frame);
    }
}

static bool leaves_stack_dump(const Class *class) {
    return class && (str_ends(class->name, "-crash") || str_equal(class->name, "backend-error"));
}

void evidence_read_around(Evidence *evidence, Matcher *matcher, Reader *reader, const Line *line) {
    Text excerpt = {0};
    Span before = reader_behind(reader, LINES_BEFORE);
    evidence_add_excerpt(&excerpt, before);
    bool dumps = leaves_stack_dump(evidence->rule->class);
    if (dumps)
        evidence->pass = captured(matcher, "gcc_pass", "pass", before);
    evidence_add_excerpt(&excerpt, line->text);
    evidence_add_excerpt(&excerpt, reader_ahead(reader, LINES_AFTER));
    evidence->excerpt = text_take(&excerpt);
    if (dumps)
        read_stack_dump(evidence, matcher, reader_ahead(reader, CRASH_LINES));
}

static void add_mentions_of(Evidence *evidence, Matcher *matcher, Span line) {
    Pattern *mention = matcher_term(matcher, "mention");
    for (size_t from = 0; evidence->mentions.count < MOST_MENTIONS &&
                          pattern_find(matcher, mention, line, from) && matcher_end(matcher) > from;
         from = matcher_end(matcher)) {
        size_t start = matcher_start(matcher);
        char *name = str_printable(line.bytes + start, matcher_end(matcher) - start);
        strlist_add_once(&evidence->mentions, name);
        free(name);
    }
}

void evidence_add_mentions(Evidence *evidence, Matcher *matcher, Reader *reader, const Line *line) {
    if (evidence->mentions.count == MOST_MENTIONS)
        return;
    const char *symbol = captures_get(&evidence->captures, "symbol");
    if (symbol)
        strlist_add_once(&evidence->mentions, symbol);
    add_mentions_of(evidence, matcher, line->text);
    Span before = reader_behind(reader, 1);
    if (pattern_find(matcher, matcher_term(matcher, "leads_in"), before, 0))
        add_mentions_of(evidence, matcher, before);
    for (Span rest = reader_ahead(reader, CONTINUATION_LINES); rest.length;) {
        Span next = span_next_line(&rest);
        if (!pattern_find(matcher, matcher_term(matcher, "continues"), next, 0))
            break;
        add_mentions_of(evidence, matcher, next);
    }
}

void evidence_clear(Evidence *evidence) {
    captures_free(&evidence->captures);
    free(evidence->message);
    free(evidence->key);
    free(evidence->excerpt);
    free(evidence->pass);
    free(evidence->function);
    strlist_free(&evidence->mentions);
    strlist_free(&evidence->frames);
    *evidence = (Evidence){0};
}
