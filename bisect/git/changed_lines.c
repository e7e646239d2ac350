/* Most changes are a few lines of a long file, and hold none of the words. So what the two versions
 * share at their start and end is cut off first, and the rest is compared line by line only if one
 * of the words is in it. */
#include "bisect/git/changed_lines.h"

#include <ctype.h>

#include "base/file.h"
#include "bisect/git/hunks.h"

enum { LARGEST_FILE_MB = 4 };

typedef struct {
    const char *bytes;
    size_t length;
} Span;

typedef struct {
    const StrList *words;
    FoundWords *found;
    Hunk hunk; /* the latest */
} WordSearch;

static bool is_in_identifier(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

bool holds_word(const char *text, size_t length, const char *word) {
    const char *end = text + length;
    size_t size = strlen(word);
    for (const char *at = text; (at = memmem(at, (size_t)(end - at), word, size)); at += size)
        if ((at == text || !is_in_identifier(at[-1])) &&
            (at + size == end || !is_in_identifier(at[size])))
            return true;
    return false;
}

static git_blob *read_text(const Repo *repo, const git_oid *id) {
    git_blob *blob = NULL;
    git_object_t type;
    size_t size = 0;
    if (git_oid_is_zero(id) || git_odb_read_header(&size, &type, repo->objects, id) != 0 ||
        size > MEGABYTES(LARGEST_FILE_MB) || git_blob_lookup(&blob, repo->git, id) != 0)
        return NULL;
    if (!git_blob_is_binary(blob))
        return blob;
    git_blob_free(blob);
    return NULL;
}

static Span span_of(const git_blob *blob) {
    return blob ? (Span){git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob)} : (Span){"", 0};
}

/* As in git, a function starts at the nearest line above the change that starts with a letter. */
static size_t start_of_function(Span text, size_t change) {
    size_t at = change;
    while (at && text.bytes[at - 1] != '\n')
        at--;
    at -= at > 0;
    while (at && !(text.bytes[at - 1] == '\n' && is_in_identifier(text.bytes[at])))
        at--;
    return at;
}

static void cut_shared_ends(Span *old, Span *new) {
    size_t shorter = old->length < new->length ? old->length : new->length, head = 0, tail = 0;
    while (head < shorter && old->bytes[head] == new->bytes[head])
        head++;
    while (tail < shorter - head &&
           old->bytes[old->length - tail - 1] == new->bytes[new->length - tail - 1])
        tail++;
    while (tail && old->bytes[old->length - tail] != '\n')
        tail--;
    tail -= tail > 0;
    head = start_of_function(*old, head);
    *old = (Span){old->bytes + head, old->length - head - tail};
    *new = (Span){new->bytes + head, new->length - head - tail};
}

static void search_text(const StrList *words, Span text, StrList *found) {
    vec_each_pointer (word, words)
        if (holds_word(text.bytes, text.length, word))
            strlist_add_once(found, word);
}

static int begin_hunk(const git_diff_delta *delta, const git_diff_hunk *header, void *search) {
    (void)delta;
    ((WordSearch *)search)->hunk = hunk_begin(header);
    return 0;
}

/* The header names the function above, which is the one that changes unless a new one begins. */
static int search_line(const git_diff_delta *delta, const git_diff_hunk *header,
                       const git_diff_line *line, void *payload) {
    (void)delta;
    WordSearch *search = payload;
    bool had_text = search->hunk.has_text;
    hunk_add_line(&search->hunk, line);
    if (!had_text && search->hunk.has_text && !search->hunk.adds_function)
        search_text(search->words, (Span){header->header, header->header_len},
                    &search->found->changed);
    Span text = {line->content, line->content_len};
    if (line->origin == GIT_DIFF_LINE_ADDITION || line->origin == GIT_DIFF_LINE_DELETION)
        search_text(search->words, text, &search->found->changed);
    if (line->origin == GIT_DIFF_LINE_ADDITION)
        search_text(search->words, text, &search->found->added);
    return 0;
}

static void search_difference(Span old, Span new, const StrList *words, FoundWords *found) {
    StrList present = {0};
    cut_shared_ends(&old, &new);
    search_text(words, old, &present);
    search_text(words, new, &present);
    git_diff_options how;
    git_diff_options_init(&how, GIT_DIFF_OPTIONS_VERSION);
    how.context_lines = 0;
    if (present.count)
        git_diff_buffers(old.bytes, old.length, NULL, new.bytes, new.length, NULL, &how, NULL, NULL,
                         begin_hunk, search_line, &(WordSearch){&present, .found = found});
    strlist_free(&present);
}

size_t changed_lines_search(const Repo *repo, const Change *change, const StrList *words,
                            FoundWords *found) {
    git_blob *old = read_text(repo, &change->old_file), *new = read_text(repo, &change->new_file);
    Span before = span_of(old), after = span_of(new);
    if ((old || git_oid_is_zero(&change->old_file)) && (new || git_oid_is_zero(&change->new_file)))
        search_difference(before, after, words, found);
    git_blob_free(old);
    git_blob_free(new);
    return before.length + after.length;
}

long line_holding(const Repo *repo, const git_oid *file, const char *text, long near) {
    git_blob *blob = read_text(repo, file);
    Span rest = span_of(blob);
    long nearest = 0;
    for (long number = 1; rest.length; number++) {
        const char *feed = memchr(rest.bytes, '\n', rest.length);
        size_t length = feed ? (size_t)(feed + 1 - rest.bytes) : rest.length;
        if ((!nearest || labs(number - near) < labs(nearest - near)) &&
            holds_word(rest.bytes, length, text))
            nearest = number;
        rest = (Span){rest.bytes + length, rest.length - length};
    }
    git_blob_free(blob);
    return nearest;
}
