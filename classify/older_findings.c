#include "classify/older_findings.h"

#include "base/str.h"
#include "classify/evidence.h"
#include "classify/rules.h"
#include "classify/signature.h"

/* Excerpts cut their lines short, so only this much of a line is compared. */
enum { COMPARED_LENGTH = 200 };

bool findings_differ_in_rules(const Finding *left, const Finding *right) {
    return !str_equal(left->rules_version, right->rules_version);
}

/* A line as it would read in any folder and at any time. */
static char *plain_form(Rules *rules, Span line) {
    char *text = span_one_line(line), *plain = signature_of_message(&rules->matcher, text);
    str_set(&plain, text_shortened(plain, COMPARED_LENGTH));
    if (str_ends(plain, "..."))
        plain[strlen(plain) - strlen("...")] = '\0';
    if (str_ends(plain, "\\")) /* it was wrapped */
        plain[strlen(plain) - 1] = '\0';
    free(text);
    return plain;
}

/* A message is a line of the log, and may go on with pieces of the lines that follow. */
static bool begins_message(Rules *rules, Span line, const char *plain_message) {
    char *plain = plain_form(rules, line);
    bool begins = *plain && str_starts(plain_message, plain);
    free(plain);
    return begins;
}

/* The first line of the log, from `first` to `last`, that is the finding's key line; 0 if none is.
 */
static size_t find_key_line(Rules *rules, const char *path, const Finding *finding, size_t first,
                            size_t last) {
    Error ignored = {0};
    Reader *reader = path ? reader_open(path, &rules->matcher, NULL, &ignored) : NULL;
    if (!reader)
        return 0;
    char *message = plain_form(rules, span_of(str_or(finding->message, "")));
    size_t found = 0;
    for (const Line *line; !found && (line = reader_next(reader, false)) && line->number <= last;)
        if (line->number >= first && begins_message(rules, line->text, message))
            found = line->number;
    free(message);
    reader_close(reader, &ignored);
    return found;
}

/* A finding keeps neither how its step ended nor, for a run, whether that was a test or a command.
 * So this gives the findings that the log alone shows. */
static void read_as(Rules *rules, const Finding *stored, LogKind kind, Findings *findings) {
    LogContext context = {.kind = kind, .status = 1};
    if (!classify_log(rules, stored->log, &context, findings, &(Error){0}))
        return;
    vec_each_pointer (finding, findings)
        if (stored->target && (kind != LOG_COMMAND || !finding->target))
            finding_add_target(finding, stored->target);
}

Findings finding_read_again(Rules *rules, const Finding *stored) {
    Findings findings = {0};
    if (!stored->line || !find_key_line(rules, stored->log, stored, stored->line, stored->line))
        return findings;
    bool built = stored->stage != STAGE_RUN;
    LogKind kind = !stored->reproduce         ? LOG_PASTED
                   : built                    ? LOG_EDGE
                   : stored->categories.count ? LOG_TEST
                                              : LOG_COMMAND;
    read_as(rules, stored, kind, &findings);
    return findings;
}

bool finding_still_holds(Rules *rules, const Finding *stored) {
    if (stored->slow || str_equal(stored->rules_version, rules_version(rules)))
        return true;
    /* A signal or a time limit is no line of the log. It is signed as it always was, unless the
     * log's last words are added to it. */
    if (!stored->line)
        return !finding_is(stored, "unknown") && !finding_is(stored, "test-failure") &&
               !strstr(str_or(stored->signature, ""), "SIGABRT");
    Findings findings = finding_read_again(rules, stored);
    bool holds = false;
    vec_each_pointer (finding, &findings)
        holds |= str_equal(finding->signature, stored->signature);
    findings_free(&findings);
    return holds;
}

static bool share_an_item(const StrList *left, const StrList *right) {
    vec_each (item, left)
        if (strlist_has(right, *item))
            return true;
    return !left->count || !right->count;
}

/* Older rules may have named a ctest test where today's name a case inside it. */
static bool contradict(const Finding *stored, const Finding *current) {
    bool named_the_test = stored->cases.count && current->categories.count &&
                          str_ends(stored->cases.items[0], current->categories.items[0]);
    bool named_by_log = !stored->reproduce || strstr(str_or(stored->signature, ""), " in case ");
    return (named_by_log && !named_the_test && !share_an_item(&stored->cases, &current->cases)) ||
           (stored->frames.count && current->frames.count &&
            !strlist_has(&stored->frames, current->frames.items[0])) ||
           (stored->pass && current->pass && !str_equal(stored->pass, current->pass));
}

/* Whether the key line of `finding` is a line of the other's excerpt. */
static bool is_quoted_by(Rules *rules, const Finding *finding, const Finding *other) {
    char *message = plain_form(rules, span_of(str_or(finding->message, "")));
    bool found = false;
    for (Span rest = span_of(str_or(other->excerpt, "")); !found && rest.length;)
        found = begins_message(rules, span_next_line(&rest), message);
    free(message);
    return found;
}

/* The words of the shorter message, in order, within the longer one. Rules differ in how much they
 * quote of the lines around a key line. */
static bool messages_agree(Rules *rules, const Finding *stored, const Finding *current) {
    StrList words[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        char *plain =
            signature_of_message(&rules->matcher, str_or((i ? current : stored)->message, ""));
        strlist_add_split(&words[i], plain, " ");
        free(plain);
    }
    const StrList *shorter = &words[words[0].count > words[1].count];
    size_t matched = 0;
    vec_each (word, &words[words[0].count <= words[1].count])
        matched += matched < shorter->count && str_equal(*word, shorter->items[matched]);
    bool agree = matched && matched == shorter->count;
    strlist_free(&words[0]);
    strlist_free(&words[1]);
    return agree;
}

/* Whether the stored excerpt shows something else where today's message has more than it. */
static bool excerpts_disagree(Rules *rules, const Finding *stored, const Finding *current) {
    char *message = signature_of_message(&rules->matcher, str_or(current->message, ""));
    bool disagree = false;
    for (Span rest = span_of(str_or(current->excerpt, "")); !disagree && rest.length;) {
        char *line = plain_form(rules, span_next_line(&rest));
        bool shown = !*line || !strstr(message, line);
        for (Span old = span_of(str_or(stored->excerpt, "")); !shown && old.length;)
            shown = begins_message(rules, span_next_line(&old), line);
        disagree = !shown && stored->excerpt;
        free(line);
    }
    free(message);
    return disagree;
}

Likeness finding_likeness(Rules *rules, const Finding *stored, const Finding *current) {
    if (contradict(stored, current))
        return LIKENESS_NONE;
    if (messages_agree(rules, stored, current))
        return excerpts_disagree(rules, stored, current) ? LIKENESS_NONE : LIKENESS_SAME_LINE;
    if (is_quoted_by(rules, current, stored))
        return LIKENESS_SAME_LINE;
    /* A crash's message is not a line of the log, so no excerpt could show it. */
    if (is_quoted_by(rules, stored, current) && !is_quoted_by(rules, current, current))
        return LIKENESS_SAME_LINE;
    /* Had today's key line stood this close to the stored one, the stored excerpt would show it. */
    size_t line = find_key_line(rules, current->log, stored, 1, SIZE_MAX);
    bool close = current->line + LINES_BEFORE >= line && current->line <= line + LINES_AFTER;
    return line && !close ? LIKENESS_SAME_LOG : LIKENESS_NONE;
}
