/* One pass over the log, which is read as nested parts: a job holds programs (job_log.h), these
 * hold build steps, tests and cases (section.h), and a message may hold a block of lines (block.h).
 * The part that a line stands in decides which rules may speak for it. The keyword index picks the
 * few of those worth trying, and the first that matches turns the line into evidence. */
#include "classify/classify.h"

#include <ctype.h>

#include "base/str.h"
#include "classify/block.h"
#include "classify/job_log.h"

typedef struct {
    Rules *rules;
    Reader *reader;
    JobLog log;
    Block block;
    Bitset *candidates;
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
static bool may_match(Scan *scan, const Rule *rule) {
    return sections_hear(job_log_sections(&scan->log), rule) &&
           (!block_is_open(&scan->block) || block_hears(&scan->block, rule));
}

static void note_losers(Scan *scan, size_t winner, const Line *line) {
    bitset_each (index, scan->candidates) {
        Rule *rule = &scan->rules->list.items[index];
        Evidence evidence;
        size_t quoted;
        if (index < winner || !may_match(scan, rule) ||
            !evidence_match(&evidence, rule, &scan->rules->matcher, scan->reader, line, &quoted))
            continue;
        sections_note_rule(job_log_sections(&scan->log), rule, line->number);
        evidence_clear(&evidence);
    }
}

/* `line` is not looked at if the evidence has its excerpt already. */
static void weigh(Scan *scan, Evidence *evidence, Frame frame, const Line *line) {
    Sections *sections = job_log_sections(&scan->log);
    sections_weigh(sections, evidence, scan->reader, line);
    sections_leave(sections, frame);
}

static void close_block(Scan *scan) {
    Frame frame = scan->block.head.rule->frame;
    Evidence evidence = block_close(&scan->block, &scan->rules->matcher);
    weigh(scan, &evidence, frame, NULL);
}

static bool try_rule(Scan *scan, size_t index, const Line *line) {
    Rule *rule = &scan->rules->list.items[index];
    Matcher *matcher = &scan->rules->matcher;
    Evidence evidence;
    size_t quoted;
    if (!may_match(scan, rule) ||
        !evidence_match(&evidence, rule, matcher, scan->reader, line, &quoted))
        return false;
    bool in_block = block_is_open(&scan->block);
    if (!in_block) {
        job_log_enter(&scan->log, &evidence);
        sections_enter(job_log_sections(&scan->log), &evidence);
    }
    if (scan->log.job.context->explain)
        note_losers(scan, index, line);
    if (in_block) {
        block_add(&scan->block, &evidence, matcher, scan->reader, line);
    } else if (quoted) {
        if (rule->role != ROLE_TEXT)
            evidence_read_around(&evidence, matcher, scan->reader, line);
        scan->block = (Block){.head = evidence, .lines_left = quoted};
    } else {
        weigh(scan, &evidence, rule->frame, line);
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

/* The built-in rules take such a line for text whatever else it holds, so it need not be searched.
 */
static bool only_names_an_object(const Scan *scan, Span progress) {
    static const char WORD[] = "] Building ";
    const char *at = memchr(progress.bytes, ']', progress.length);
    return !scan->rules->files.count &&
           (size_t)(progress.bytes + progress.length - at) >= strlen(WORD) &&
           memcmp(at, WORD, strlen(WORD)) == 0;
}

static void read_line(Scan *scan, const Line *line) {
    if (block_is_open(&scan->block)) {
        if (scan->block.head.rule->role != ROLE_TEXT)
            try_rules(scan, line);
        if (!--scan->block.lines_left)
            close_block(scan);
    } else if (line->text.length) {
        bool progress = is_progress(line->text);
        if (progress)
            sections_progress(job_log_sections(&scan->log));
        if (progress && only_names_an_object(scan, line->text))
            return;
        if (!try_rules(scan, line) && !progress)
            sections_note_unmatched(job_log_sections(&scan->log), line);
    }
}

static bool read_lines(Scan *scan, Error *error) {
    const Error *fault = &scan->rules->matcher.fault;
    /* A block's length was counted in lines as they stand, so none is joined there. */
    for (const Line *line; (line = reader_next(scan->reader, !block_is_open(&scan->block)));) {
        read_line(scan, line);
        if (fault->status)
            return fail_input(error, "%s (at line %zu of the log)", fault->message, line->number);
    }
    return true;
}

/* The reader has masked the known values, before a signature could turn their digits into N. These
 * are the secrets that the text itself names. */
static void remove_named_secrets(Finding *finding) {
    char **texts[] = {&finding->message, &finding->excerpt, &finding->signature, &finding->cause};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i])
            str_set(texts[i], secrets_remove(&(Secrets){0}, *texts[i]));
}

bool classify_log(Rules *rules, const char *path, const LogContext *context, Findings *findings,
                  Error *error) {
    rules->matcher.fault.status = 0;
    Scan scan = {.rules = rules,
                 .reader = reader_open(path, &rules->matcher, context->secrets, error)};
    if (!scan.reader)
        return false;
    scan.candidates = bitset_new(rules->list.count);
    job_log_init(&scan.log, &rules->matcher, context);
    /* A probe may print any bytes, and has failed all the same. */
    bool read = (context->kind != LOG_PASTED || reader_check_format(scan.reader, error)) &&
                read_lines(&scan, error);
    if (block_is_open(&scan.block))
        close_block(&scan);
    Findings found = job_log_finish(&scan.log);
    vec_each_pointer (finding, &found) {
        finding->rules_version = str_dup(rules_version(rules));
        remove_named_secrets(finding);
    }
    free(scan.candidates);
    read &= reader_close(scan.reader, error);
    if (read && rules->matcher.fault.status)
        read = fail_input(error, "%s", rules->matcher.fault.message);
    if (read)
        findings_move(findings, &found);
    findings_free(&found);
    return read;
}
