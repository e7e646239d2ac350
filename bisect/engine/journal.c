/* The journal is a file of JSON Lines. The first line gives the format. Each other line starts with
 * a checksum of its rest, since a flipped bit could leave valid JSON and a false verdict. The file
 * is only appended to, or replaced whole by a rename. */
#include "bisect/engine/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/json.h"
#include "base/map.h"
#include "base/path.h"
#include "base/str.h"
#include "classify/older_findings.h"

static const char SUM_OPENS[] = "{\"sum\":\"", SUM_CLOSES[] = "\",";
enum { SUM_LENGTH = 12, LARGEST_JOURNAL_MB = 1024, SEARCHES_KEPT = 64, LASTING_KEPT = 4096 };

/* The entries of one search. */
typedef struct {
    cJSON *earlier, *added; /* arrays of those from before this run, and of those from it */
    bool touched;           /* this run has read it or added to it */
    size_t last_use;
} SearchLog;

struct Journal {
    char *path;
    int file;
    bool failed; /* a write failed, so the file may end in a torn line */
    Map logs, facts;
    StrList searches, fact_keys;
    size_t uses;
    char *damage;
};

static SearchLog *search_log_of(Journal *journal, const char *search) {
    SearchLog *log = map_get(&journal->logs, search);
    if (!log) {
        log = mem_alloc(1, sizeof *log);
        *log = (SearchLog){.earlier = json_array(), .added = json_array()};
        map_put(&journal->logs, search, log);
        strlist_add(&journal->searches, search);
    }
    log->last_use = ++journal->uses;
    return log;
}

static void keep_fact(Journal *journal, cJSON *entry) {
    const char *key = json_text_or(entry, "fact", "");
    cJSON *old = map_put(&journal->facts, key, entry);
    if (!old)
        strlist_add(&journal->fact_keys, key);
    cJSON_Delete(old);
}

void journal_add_line(Text *lines, const char *object) {
    const char *members = object + 1;
    text_printf(lines, "%s%.*s%s%s\n", SUM_OPENS, SUM_LENGTH, digest_of(members).hex, SUM_CLOSES,
                members);
}

static void add_entry(Text *lines, const cJSON *entry) {
    char *json = json_line(entry);
    json[strlen(json) - 1] = '\0';
    journal_add_line(lines, json);
    free(json);
}

static cJSON *entry_of(char *line) {
    size_t rest = strlen(SUM_OPENS) + SUM_LENGTH + strlen(SUM_CLOSES);
    if (strlen(line) < rest || !str_starts(line, SUM_OPENS) ||
        strncmp(line + strlen(SUM_OPENS), digest_of(line + rest).hex, SUM_LENGTH) != 0)
        return NULL;
    line[rest - 1] = '{';
    return json_parse(line + rest - 1, "", &(Error){0});
}

static bool take_line(Journal *journal, char *line, bool fresh) {
    cJSON *entry = entry_of(line);
    const char *search = json_text(entry, "search");
    bool verdict = search && json_text(entry, "question"), fact = json_text(entry, "fact") != NULL;
    if (fact)
        keep_fact(journal, entry);
    else if (verdict && !fresh)
        json_push(search_log_of(journal, search)->earlier, entry);
    else
        cJSON_Delete(entry);
    return verdict || fact;
}

static double format_of(const char *line) {
    cJSON *header = json_parse(line, "", &(Error){0});
    double format = json_number(header, "format", 0);
    cJSON_Delete(header);
    return format;
}

/* What follows the last newline is a torn write, and is dropped in silence. */
static bool take_lines(Journal *journal, Text *text, bool fresh, Error *error) {
    size_t damaged = 0, first_damaged = 0, number = 1;
    char *line = text->bytes, *end = text->bytes + text->length;
    for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
         line = newline + 1, number++) {
        *newline = '\0';
        if (newline > line && newline[-1] == '\r')
            newline[-1] = '\0';
        double format = number == 1 ? format_of(line) : 0;
        if (format > JOURNAL_FORMAT)
            return fail_input(error,
                              "%s has format %g, and this ctsbisect reads up to %d; upgrade "
                              "it, or give another --state",
                              journal->path, format, JOURNAL_FORMAT);
        if (format < 1 && !take_line(journal, line, fresh) && !damaged++)
            first_damaged = number;
    }
    if (damaged)
        journal->damage =
            str_format("The journal %s is damaged: %zu of its lines, from line %zu, could not be "
                       "read. Their probes are repeated.",
                       journal->path, damaged, first_damaged);
    return true;
}

static void add_search_log(Text *lines, const SearchLog *log, bool finished) {
    size_t left = json_count(log->earlier) + json_count(log->added);
    const cJSON *parts[] = {log->earlier, log->added};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        json_each (entry, parts[i]) {
            if (json_flag(entry, "lasting") ? left <= LASTING_KEPT : !finished)
                add_entry(lines, entry);
            left--;
        }
}

static int by_last_use(const void *left, const void *right) {
    size_t a = (*(SearchLog *const *)left)->last_use, b = (*(SearchLog *const *)right)->last_use;
    return (a > b) - (a < b);
}

static bool rewrite(Journal *journal, bool finish, Error *error) {
    Text lines = {0};
    text_printf(&lines, "{\"format\":%d}\n", JOURNAL_FORMAT);
    vec_each (key, &journal->fact_keys)
        add_entry(&lines, map_get(&journal->facts, *key));
    VEC(SearchLog *) logs = {0};
    vec_each (search, &journal->searches)
        vec_push(&logs, map_get(&journal->logs, *search));
    if (logs.count)
        qsort(logs.items, logs.count, sizeof *logs.items, by_last_use);
    /* Only a finished run drops old searches: an unfinished one may have many of its own. */
    for (size_t i = 0; i < logs.count; i++)
        if (!finish || logs.items[i]->touched || logs.count - i <= SEARCHES_KEPT)
            add_search_log(&lines, logs.items[i], finish && logs.items[i]->touched);
    vec_free(&logs);
    bool written = file_replace(journal->path, lines.bytes, lines.length, error) &&
                   file_make_private(journal->path, error);
    text_free(&lines);
    if (journal->file >= 0)
        close(journal->file);
    journal->file = written ? open(journal->path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    return journal->file >= 0 || fail_errno(error, "write", journal->path);
}

Journal *journal_open(const char *path, bool fresh, Error *error) {
    Journal *journal = mem_alloc(1, sizeof *journal);
    *journal = (Journal){.path = str_dup(path), .file = -1};
    Text text = {0};
    bool read =
        !path_exists(path) || (file_read(path, MEGABYTES(LARGEST_JOURNAL_MB), &text, error) &&
                               take_lines(journal, &text, fresh, error));
    text_free(&text);
    if (read && rewrite(journal, false, error))
        return journal;
    journal_close(journal);
    return NULL;
}

static void free_search_log(void *value) {
    SearchLog *log = value;
    cJSON_Delete(log->earlier);
    cJSON_Delete(log->added);
    free(log);
}

static void free_fact(void *value) {
    cJSON_Delete(value);
}

void journal_close(Journal *journal) {
    if (!journal)
        return;
    if (journal->file >= 0)
        close(journal->file);
    map_free(&journal->logs, free_search_log);
    map_free(&journal->facts, free_fact);
    strlist_free(&journal->searches);
    strlist_free(&journal->fact_keys);
    free(journal->damage);
    free(journal->path);
    free(journal);
}

/* Findings lie at any depth of a verdict's details, and only they have a signature. */
static bool holds_misread(const cJSON *json, Rules *rules) {
    bool misread = false;
    if (json_text(json, "signature")) {
        Finding *finding = struct_from_json(&FINDING_TYPE, json);
        misread = !finding_still_holds(rules, finding);
        finding_free(finding);
    }
    json_each (inner, json)
        misread = misread || holds_misread(inner, rules);
    return misread;
}

void journal_forget_misread(Journal *journal, Rules *rules) {
    vec_each (search, &journal->searches) {
        SearchLog *log = map_get(&journal->logs, *search);
        Map misread = {0};
        json_each (entry, log->earlier)
            if (holds_misread(entry, rules))
                map_put(&misread, json_text_or(entry, "question", ""), log);
        for (cJSON *entry = json_first(log->earlier), *next; entry; entry = next) {
            next = entry->next;
            if (map_get(&misread, json_text_or(entry, "question", "")))
                cJSON_Delete(cJSON_DetachItemViaPointer(log->earlier, entry));
        }
        map_free(&misread, NULL);
    }
}

const char *journal_damage(const Journal *journal) {
    return journal->damage;
}

static cJSON *verdict_to_json(const Verdict *verdict) {
    cJSON *json = json_object();
    json_set_text(json, "outcome", OUTCOME_NAMES[verdict->outcome]);
    json_set_number(json, "seconds", verdict->seconds);
    vec_each_pointer (finding, &verdict->findings)
        json_push(json_array_at(json, "findings"), struct_to_json(&FINDING_TYPE, finding));
    if (verdict->details)
        json_set(json, "details", struct_to_json(verdict->details_type, verdict->details));
    return json;
}

static Verdict verdict_from_json(const cJSON *json, const StructType *details_type) {
    Verdict verdict = {OUTCOME_UNKNOWN, .seconds = json_number(json, "seconds", 0),
                       .details_type = details_type};
    for (Outcome outcome = OUTCOME_PASS; outcome <= OUTCOME_FAIL; outcome++)
        if (str_equal(json_text(json, "outcome"), OUTCOME_NAMES[outcome]))
            verdict.outcome = outcome;
    json_each (finding, json_get(json, "findings"))
        vec_push(&verdict.findings, struct_from_json(&FINDING_TYPE, finding));
    if (details_type && json_get(json, "details"))
        verdict.details = struct_from_json(details_type, json_get(json, "details"));
    return verdict;
}

JournalEntries journal_entries(Journal *journal, const char *search,
                               const StructType *details_type) {
    SearchLog *log = search_log_of(journal, search);
    log->touched = true;
    JournalEntries entries = {0};
    json_each (entry, log->earlier)
        vec_push(&entries,
                 (JournalEntry){str_dup(json_text(entry, "question")),
                                verdict_from_json(json_get(entry, "verdict"), details_type)});
    return entries;
}

void journal_entries_free(JournalEntries *entries) {
    vec_each (entry, entries) {
        free(entry->question);
        verdict_free(&entry->verdict);
    }
    vec_free(entries);
}

static bool append(Journal *journal, const cJSON *entry, bool sync, Error *error) {
    if (journal->failed)
        return fail_machine(error, "cannot write %s", journal->path);
    Text line = {0};
    add_entry(&line, entry);
    journal->failed = !file_write_all(journal->file, line.bytes, line.length) ||
                      (sync && fdatasync(journal->file) != 0);
    if (journal->failed)
        error_set_errno(error, "write", journal->path);
    text_free(&line);
    return !journal->failed;
}

bool journal_record(Journal *journal, const char *search, const char *question,
                    const Verdict *verdict, bool lasting, Error *error) {
    SearchLog *log = search_log_of(journal, search);
    log->touched = true;
    cJSON *entry = json_push(log->added, json_object());
    json_set_text(entry, "search", search);
    json_set(entry, "question", cJSON_CreateString(question)); /* byte for byte, to match again */
    json_set(entry, "verdict", verdict_to_json(verdict));
    if (lasting)
        json_set_flag(entry, "lasting", true);
    return append(journal, entry, true, error);
}

bool journal_finish(Journal *journal, Error *error) {
    return rewrite(journal, true, error);
}

double journal_fact(const Journal *journal, const char *key) {
    static const double LARGEST_FACT = 1e15;
    double value = json_number(map_get(&journal->facts, key), "value", 0);
    return value > 0 && value < LARGEST_FACT ? value : 0;
}

bool journal_learn(Journal *journal, const char *key, double value, Error *error) {
    cJSON *entry = json_object();
    json_set_text(entry, "fact", key);
    json_set_number(entry, "value", value);
    keep_fact(journal, entry);
    return append(journal, entry, false, error);
}
