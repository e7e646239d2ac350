/* The first line gives the format. Each other line starts with a checksum of its rest, since a
 * flipped bit could leave valid JSON and a false verdict. The file is only appended to, or replaced
 * whole by rename. */
#include "bisect/engine/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/str.h"

static const char SUM_OPENS[] = "{\"sum\":\"", SUM_CLOSES[] = "\",";
enum { SUM_LENGTH = 12, LARGEST_JOURNAL_MB = 1024, SEARCHES_KEPT = 64, LASTING_KEPT = 4096 };

typedef struct {
    cJSON *earlier, *added; /* entries from before this run, and of it */
    bool touched;
    size_t last_use;
} Book;

struct Journal {
    char *path;
    int file;
    bool failed; /* a write did, so the file may end in a torn line */
    Map books, facts;
    StrList searches, fact_keys;
    size_t uses;
    char *damage;
};

static Book *book_of(Journal *journal, const char *search) {
    Book *book = map_get(&journal->books, search);
    if (!book) {
        book = mem_alloc(1, sizeof *book);
        *book = (Book){.earlier = json_array(), .added = json_array()};
        map_put(&journal->books, search, book);
        strlist_add(&journal->searches, search);
    }
    book->last_use = ++journal->uses;
    return book;
}

static void keep_fact(Journal *journal, cJSON *entry) {
    const char *key = json_text_or(entry, "fact", "");
    cJSON *old = map_put(&journal->facts, key, entry);
    if (!old)
        strlist_add(&journal->fact_keys, key);
    cJSON_Delete(old);
}

void journal_add_line(Text *lines, const cJSON *entry) {
    char *json = json_line(entry);
    json[strlen(json) - 1] = '\0';
    text_printf(lines, "%s%.*s%s%s\n", SUM_OPENS, SUM_LENGTH, digest_of(json + 1).hex, SUM_CLOSES,
                json + 1);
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
        json_push(book_of(journal, search)->earlier, entry);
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

static void add_book(Text *lines, const Book *book, bool finished) {
    size_t left = json_count(book->earlier) + json_count(book->added);
    const cJSON *parts[] = {book->earlier, book->added};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        json_each (entry, parts[i]) {
            if (json_flag(entry, "lasting") ? left <= LASTING_KEPT : !finished)
                journal_add_line(lines, entry);
            left--;
        }
}

static int by_last_use(const void *left, const void *right) {
    size_t a = (*(Book *const *)left)->last_use, b = (*(Book *const *)right)->last_use;
    return (a > b) - (a < b);
}

static bool rewrite(Journal *journal, bool finish, Error *error) {
    Text lines = {0};
    text_printf(&lines, "{\"format\":%d}\n", JOURNAL_FORMAT);
    vec_each (key, &journal->fact_keys)
        journal_add_line(&lines, map_get(&journal->facts, *key));
    VEC(Book *) books = {0};
    vec_each (search, &journal->searches)
        vec_push(&books, map_get(&journal->books, *search));
    if (books.count)
        qsort(books.items, books.count, sizeof *books.items, by_last_use);
    /* Only a finished run drops old searches: an unfinished one may have many of its own. */
    for (size_t i = 0; i < books.count; i++)
        if (!finish || books.items[i]->touched || books.count - i <= SEARCHES_KEPT)
            add_book(&lines, books.items[i], finish && books.items[i]->touched);
    vec_free(&books);
    bool written = file_replace(journal->path, lines.bytes, lines.length, error);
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

static void free_book(void *value) {
    Book *book = value;
    cJSON_Delete(book->earlier);
    cJSON_Delete(book->added);
    free(book);
}

static void free_fact(void *value) {
    cJSON_Delete(value);
}

void journal_close(Journal *journal) {
    if (!journal)
        return;
    if (journal->file >= 0)
        close(journal->file);
    map_free(&journal->books, free_book);
    map_free(&journal->facts, free_fact);
    strlist_free(&journal->searches);
    strlist_free(&journal->fact_keys);
    free(journal->damage);
    free(journal->path);
    free(journal);
}

const char *journal_damage(const Journal *journal) {
    return journal->damage;
}

const cJSON *journal_entries(Journal *journal, const char *search) {
    Book *book = book_of(journal, search);
    book->touched = true;
    return json_first(book->earlier) ? book->earlier : NULL;
}

static bool append(Journal *journal, const cJSON *entry, bool sync, Error *error) {
    if (journal->failed)
        return fail_machine(error, "cannot write %s", journal->path);
    Text line = {0};
    journal_add_line(&line, entry);
    journal->failed = !file_write_all(journal->file, line.bytes, line.length) ||
                      (sync && fdatasync(journal->file) != 0);
    if (journal->failed)
        error_set_errno(error, "write", journal->path);
    text_free(&line);
    return !journal->failed;
}

bool journal_record(Journal *journal, const char *search, const char *question,
                    const cJSON *verdict, bool lasting, Error *error) {
    Book *book = book_of(journal, search);
    book->touched = true;
    cJSON *entry = json_push(book->added, json_object());
    json_set_text(entry, "search", search);
    json_set(entry, "question", cJSON_CreateString(question)); /* byte for byte, to match again */
    json_set(entry, "verdict", json_copy(verdict));
    if (lasting)
        json_set_flag(entry, "lasting", true);
    return append(journal, entry, true, error);
}

bool journal_finish(Journal *journal, Error *error) {
    return rewrite(journal, true, error);
}

const cJSON *journal_fact(const Journal *journal, const char *key) {
    return json_get(map_get(&journal->facts, key), "value");
}

bool journal_learn(Journal *journal, const char *key, cJSON *value, Error *error) {
    cJSON *entry = json_object();
    json_set_text(entry, "fact", key);
    json_set(entry, "value", value);
    keep_fact(journal, entry);
    return append(journal, entry, false, error);
}
