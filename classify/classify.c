/* One pass over the log. The keyword index picks the few rules worth trying on each line, the first
 * of them that matches turns the line into evidence, and the sections collect that evidence. */
#include "classify/classify.h"

#include <ctype.h>

#include "classify/section.h"

typedef struct {
    Rules *rules;
    Reader *reader;
    Sections sections;
    Bitset *candidates;
    const Rule *quoting; /* the rule whose message runs on for `quoted` more lines */
    size_t quoted;
} Scan;

/* "[3/40] ", "[ 12%] " and the like. Most lines of a build are these, so it is no rule. */
static bool is_progress(Span text) {
    if (text.length < 5 || text.bytes[0] != '[')
        return false;
    bool digit = false, ratio = false;
    for (const char *at = text.bytes + 1; at < text.bytes + text.length; at++) {
        if (*at == ']')
            return digit && ratio;
        if (isdigit((unsigned char)*at))
            digit = true;
        else if (*at == '/' || *at == '%')
            ratio = true;
        else if (*at != ' ')
            return false;
    }
    return false;
}

/* Within the lines that a message quotes, only a stronger cause counts, such as the device error
 * behind a failed check. */
static bool may_match(const Scan *scan, const Rule *rule) {
    if (!scan->quoting)
        return true;
    if (rule->frame != FRAME_NONE)
        return false;
    return rule->role == ROLE_TEXT ||
           (rule->role != ROLE_HINT && rule->priority > scan->quoting->priority);
}

static void note_losers(Scan *scan, size_t winner, const Line *line) {
    bitset_each (index, scan->candidates) {
        Rule *rule = &scan->rules->list.items[index];
        Evidence evidence;
        size_t quoted;
        if (index < winner || !may_match(scan, rule) ||
            !evidence_match(&evidence, rule, &scan->rules->matcher, scan->reader, line, &quoted))
            continue;
        sections_note_rule(&scan->sections, rule, line->number);
        evidence_clear(&evidence);
    }
}

static bool try_rule(Scan *scan, size_t index, const Line *line) {
    Rule *rule = &scan->rules->list.items[index];
    Evidence evidence;
    size_t quoted;
    if (!may_match(scan, rule) ||
        !evidence_match(&evidence, rule, &scan->rules->matcher, scan->reader, line, &quoted))
        return false;
    sections_enter(&scan->sections, &evidence);
    if (scan->sections.context->explain)
        note_losers(scan, index, line);
    sections_weigh(&scan->sections, &evidence, scan->reader, line);
    if (!scan->quoting) {
        scan->quoting = rule;
        scan->quoted = quoted;
    }
    return true;
}

static bool try_rules(Scan *scan, const Line *line) {
    Bitset *candidates = scan->candidates;
    if (!keyword_index_scan(scan->rules->keywords, line->text, candidates) &&
        !scan->rules->tries_every_line)
        return false;
    bitset_unite(candidates, scan->rules->keywordless);
    size_t index = bitset_next(candidates, 0);
    while (index < candidates->size && !try_rule(scan, index, line))
        index = bitset_next(candidates, index + 1);
    bitset_clear(candidates);
    return index < candidates->size;
}

static void read_line(Scan *scan, const Line *line) {
    if (scan->quoting) {
        scan->quoted--;
        if (scan->quoting->role != ROLE_TEXT)
            try_rules(scan, line);
    } else if (line->text.length) {
        bool progress = is_progress(line->text);
        if (progress)
            sections_progress(&scan->sections);
        if (!try_rules(scan, line) && !progress)
            sections_note_unmatched(&scan->sections, line);
    }
    if (scan->quoting && !scan->quoted) {
        sections_leave(&scan->sections, scan->quoting->frame);
        scan->quoting = NULL;
    }
}

static bool read_lines(Scan *scan, Error *error) {
    const Error *fault = &scan->rules->matcher.fault;
    for (const Line *line; (line = reader_next(scan->reader));) {
        read_line(scan, line);
        if (fault->status)
            return fail_input(error, "%s (at line %zu of the log)", fault->message, line->number);
    }
    return true;
}

bool classify_log(Rules *rules, const char *path, const LogContext *context, Findings *findings,
                  Error *error) {
    rules->matcher.fault.status = 0;
    Scan scan = {.rules = rules, .reader = reader_open(path, &rules->matcher, error)};
    if (!scan.reader)
        return false;
    scan.candidates = bitset_new(rules->list.count);
    sections_init(&scan.sections, &rules->matcher, context);
    /* A probe may print any bytes, and has failed all the same. */
    bool read = (context->kind != LOG_PASTED || reader_check_format(scan.reader, error)) &&
                read_lines(&scan, error);
    Findings found = sections_finish(&scan.sections);
    free(scan.candidates);
    read &= reader_close(scan.reader, error);
    if (read && rules->matcher.fault.status)
        read = fail_input(error, "%s", rules->matcher.fault.message);
    if (read)
        findings_move(findings, &found);
    findings_free(&found);
    return read;
}
