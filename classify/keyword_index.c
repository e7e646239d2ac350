/* Keywords are filed in a sparse hash table under runs of four bytes. A scan looks up the runs at
 * every second byte of the line, and compares whole keywords only where the table has an entry. So
 * each keyword is filed under two runs that are one byte apart. */
#include "classify/keyword_index.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

enum { HASH_BITS = 17, RUN = SHORTEST_KEYWORD, LOWER_CASE = 0x20 };

typedef struct {
    Span text;
    size_t rule;
    size_t reach;     /* from the start of the run to the end of the keyword */
    uint32_t opening; /* its first four bytes, which spare most comparisons */
    uint32_t next;
} Entry;

struct KeywordIndex {
    VEC(Entry) entries;
    uint32_t first[1 << HASH_BITS]; /* these and `next` count from 1 */
};

static inline uint32_t run_at(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word | LOWER_CASE * 0x01010101U;
}

static inline uint32_t hash_at(const char *bytes) {
    const uint32_t golden_ratio = 0x9E3779B1;
    return run_at(bytes) * golden_ratio >> (32 - HASH_BITS);
}

KeywordIndex *keyword_index_new(void) {
    return mem_alloc(1, sizeof(KeywordIndex));
}

static void file_under(KeywordIndex *index, const char *run, size_t reach, Span text, size_t rule) {
    uint32_t *first = &index->first[hash_at(run)];
    vec_push(&index->entries, (Entry){text, rule, reach, run_at(text.bytes), *first});
    *first = (uint32_t)index->entries.count;
}

void keyword_index_add(KeywordIndex *index, const char *keyword, size_t rule) {
    Span text = span_of(keyword);
    const char *last = keyword + text.length - RUN;
    file_under(index, last, RUN, text, rule);
    if (last[RUN - 1] == '\n')
        return;
    if (text.length > RUN) {
        file_under(index, last - 1, RUN + 1, text, rule);
        return;
    }
    /* The second run of the shortest keywords begins before them, with any byte. */
    for (int byte = 0; byte <= UCHAR_MAX; byte++)
        if (byte & LOWER_CASE)
            file_under(index, (char[]){(char)byte, last[0], last[1], last[2]}, RUN + 1, text, rule);
}

/* Of the entries chained from `number`, takes those that fit the run at `at` in the line. */
__attribute__((noinline)) static bool confirm(const KeywordIndex *index, size_t number, Span line,
                                              size_t at, Bitset *rules) {
    bool found = false;
    while (number) {
        const Entry *entry = &index->entries.items[number - 1];
        size_t length = entry->text.length, end = at + entry->reach;
        const char *start = length <= end && end <= line.length ? line.bytes + end - length : NULL;
        if (start && run_at(start) == entry->opening &&
            strncasecmp(start, entry->text.bytes, length) == 0) {
            bitset_add(rules, entry->rule);
            found = true;
        }
        number = entry->next;
    }
    return found;
}

/* The line has no newline of its own, so its end is copied and given one. */
static bool scan_end(const KeywordIndex *index, Span line, Bitset *rules) {
    enum { TAIL = 64 };
    if (line.length < RUN - 1)
        return false;
    const char *last = line.bytes + line.length - (RUN - 1);
    size_t number = index->first[hash_at((char[]){last[0], last[1], last[2], '\n'})];
    if (!number)
        return false;
    char end[TAIL + 1];
    size_t length = line.length < TAIL ? line.length : TAIL;
    memcpy(end, line.bytes + line.length - length, length);
    end[length++] = '\n';
    return confirm(index, number, (Span){end, length}, length - RUN, rules);
}

bool keyword_index_scan(const KeywordIndex *index, Span line, Bitset *rules) {
    bool found = scan_end(index, line, rules);
#pragma GCC unroll 8
    for (size_t at = 0; at + RUN <= line.length; at += 2) {
        size_t number = index->first[hash_at(line.bytes + at)];
        if (__builtin_expect(number != 0, 0))
            found |= confirm(index, number, line, at, rules);
    }
    return found;
}

void keyword_index_free(KeywordIndex *index) {
    if (index)
        vec_free(&index->entries);
    free(index);
}
