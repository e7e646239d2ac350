/* Matches one rule against one line, and gathers what the lines around it add. */
#include "classify/evidence.h"

#include "base/str.h"
#include "classify/signature.h"

enum { EXCERPT_WIDTH = 240, CRASH_LINES = 80, CONTINUATION_LINES = 12, MOST_MENTIONS = 64 };

static size_t count_lines(Span text) {
    size_t count = 0;
    for (; text.length; count++)
        span_next_line(&text);
    return count;
}

/* What a pattern for the neighbouring lines captured of them for the key line. The group "shown"
 * stands for all the others. */
static char *shown_part(const Captures *more) {
    static const char *const SHOWN[] = {"text", "code", "symbol", "signal", "prose", "aside"};
    if (captures_get(more, "shown"))
        return str_dup(captures_get(more, "shown"));
    Text shown = {0};
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++)
        if (captures_get(more, SHOWN[i]))
            text_printf(&shown, "%s%s", shown.length ? " " : "", captures_get(more, SHOWN[i]));
    return text_take(&shown);
}

/* Matches `before` or `next`, and adds what it captured to the evidence. */
static bool match_neighbours(Evidence *evidence, Pattern *pattern, Matcher *matcher, Span lines) {
    if (!pattern_find(matcher, pattern, lines, 0))
        return false;
    Captures more = {0};
    pattern_capture(matcher, pattern, lines, &more);
    char *shown = shown_part(&more);
    bool leads = pattern == &evidence->rule->before;
    if (*shown)
        str_set(&evidence->message, str_format("%s %s", leads ? shown : evidence->message,
                                               leads ? evidence->message : shown));
    vec_each (capture, &more)
        captures_set(&evidence->captures, capture->name, str_dup(capture->text));
    captures_free(&more);
    free(shown);
    return true;
}

/* The name that begins above the caret in a line of echoed source, or NULL. */
static char *name_at_caret(Matcher *matcher, Span lines) {
    Span source = span_next_line(&lines), marks = span_next_line(&lines);
    if (!term_fits(matcher, "caret", marks) || matcher_end(matcher) > source.length)
        return NULL;
    size_t column = matcher_end(matcher) - 1;
    return term_capture(matcher, "marked_name", "name",
                        (Span){source.bytes + column, source.length - column});
}

/* "A kernel cannot call an undefined function" is the same message whichever function it is. */
static bool is_nameless_error(const Evidence *evidence, Matcher *matcher) {
    const Rule *rule = evidence->rule;
    const char *text = captures_get(&evidence->captures, "text");
    return text && rule->class && str_equal(rule->class->name, "compile-error") &&
           !term_fits(matcher, "names_something", span_of(text));
}

bool evidence_match(Evidence *evidence, Rule *rule, Matcher *matcher, Reader *reader,
                    const Line *line, size_t *quoted) {
    if (!pattern_find(matcher, &rule->pattern, line->text, 0))
        return false;
    *evidence =
        (Evidence){.rule = rule, .line = line->number, .count = 1, .priority = rule->priority};
    pattern_capture(matcher, &rule->pattern, line->text, &evidence->captures);
    evidence->message = span_one_line(rule->role == ROLE_TEXT ? span_of("") : line->text);
    bool matched = !rule->before.source || match_neighbours(evidence, &rule->before, matcher,
                                                            reader_behind(reader, rule->lines));
    Span ahead = matched && rule->next.source ? reader_ahead(reader, rule->lines) : (Span){0};
    if (!matched ||
        (rule->next.source && !match_neighbours(evidence, &rule->next, matcher, ahead))) {
        evidence_clear(evidence);
        return false;
    }
    *quoted = rule->quotes ? count_lines((Span){ahead.bytes, matcher_end(matcher)}) : 0;
    if (is_nameless_error(evidence, matcher))
        evidence->marked_name = name_at_caret(matcher, reader_ahead(reader, 2));
    return true;
}

static char *make_key(const Evidence *evidence, Matcher *matcher) {
    const Rule *rule = evidence->rule;
    if (rule->signature)
        return signature_expand(matcher, rule->signature, &evidence->captures);
    if (rule->role != ROLE_CAUSE)
        return signature_of_unknown(matcher, evidence->message);
    char *key = signature_of_message(
        matcher, captures_get_or(&evidence->captures, "text", evidence->message));
    if (evidence->marked_name)
        str_set(&key, str_format("%s at '%s'", key, evidence->marked_name));
    return key;
}

const char *evidence_key(Evidence *evidence, Matcher *matcher) {
    if (!evidence->key)
        evidence->key = make_key(evidence, matcher);
    return evidence->key;
}

void evidence_add_detail(Evidence *evidence, Evidence *detail, Matcher *matcher) {
    if (!strstr(evidence->message, detail->message))
        str_set(&evidence->message, str_format("%s %s", evidence->message, detail->message));
    const char *own = evidence_key(evidence, matcher), *more = evidence_key(detail, matcher);
    if (!strstr(own, more))
        str_set(&evidence->key, str_format("%s%s%s", own, *own ? ": " : "", more));
    evidence->detailed = true;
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

static bool leaves_stack_dump(const Class *class) {
    return class && (str_ends(class->name, "-crash") || str_equal(class->name, "backend-error"));
}

void evidence_read_around(Evidence *evidence, Matcher *matcher, Reader *reader, const Line *line) {
    Text excerpt = {0};
    Span before = reader_behind(reader, LINES_BEFORE);
    evidence_add_excerpt(&excerpt, before);
    bool dumps = leaves_stack_dump(evidence->rule->class);
    if (dumps)
        backtrace_read_before(&evidence->backtrace, matcher, before);
    evidence_add_excerpt(&excerpt, line->text);
    evidence_add_excerpt(&excerpt, reader_ahead(reader, LINES_AFTER));
    evidence->excerpt = text_take(&excerpt);
    if (dumps)
        backtrace_read_after(&evidence->backtrace, matcher, reader_ahead(reader, CRASH_LINES));
    if (evidence->rule->role == ROLE_CAUSE)
        evidence_add_mentions(evidence, matcher, reader, line);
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
    if (term_fits(matcher, "leads_in", before))
        add_mentions_of(evidence, matcher, before);
    for (Span rest = reader_ahead(reader, CONTINUATION_LINES); rest.length;) {
        Span next = span_next_line(&rest);
        if (!term_fits(matcher, "continues", next))
            break;
        add_mentions_of(evidence, matcher, next);
    }
}

void evidence_clear(Evidence *evidence) {
    captures_free(&evidence->captures);
    free(evidence->message);
    free(evidence->key);
    free(evidence->excerpt);
    free(evidence->marked_name);
    backtrace_clear(&evidence->backtrace);
    strlist_free(&evidence->mentions);
    *evidence = (Evidence){0};
}
