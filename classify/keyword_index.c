/* Each keyword is filed in a sparse hash table under its last four bytes. A scan looks up every
 * run of four bytes in the line, and compares whole keywords only where the table has an entry. */
#include "classify/keyword_index.h"

#include <string.h>
#include <strings.h>

enum { HASH_BITS = 16 };

typedef struct {
    Span text;
    size_t rule;
    uint16_t next, opening; /* the hash of its first four bytes, which spares most comparisons */
} Keyword;

struct KeywordIndex {
    VEC(Keyword) keywords;
    uint16_t first[1 << HASH_BITS]; /* these and `next` count from 1 */
};

static inline uint32_t hash_at(const char *bytes) {
    const uint32_t lower_case = 0x20202020, golden_ratio = 0x9E3779B1;
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return (word | lower_case) * golden_ratio >> (32 - HASH_BITS);
}

KeywordIndex *keyword_index_new(void) {
    return mem_alloc(1, sizeof(KeywordIndex));
}

void keyword_index_add(KeywordIndex *index, const char *keyword, size_t rule) {
    Span text = span_of(keyword);
    uint16_t *first = &index->first[hash_at(keyword + text.length - SHORTEST_KEYWORD)];
    vec_push(&index->keywords, (Keyword){text, rule, *first, (uint16_t)hash_at(keyword)});
    *first = (uint16_t)index->keywords.count;
}

/* Of the keywords chained from `number`, takes those with which `head` ends. */
__attribute__((noinline)) static bool confirm(const KeywordIndex *index, size_t number, Span head,
                                              Bitset *rules) {
    bool found = false;
    while (number) {
        const Keyword *keyword = &index->keywords.items[number - 1];
        size_t length = keyword->text.length;
        const char *start = length <= head.length ? head.bytes + head.length - length : NULL;
        if (start && hash_at(start) == keyword->opening &&
            strncasecmp(start, keyword->text.bytes, length) == 0) {
            bitset_add(rules, keyword->rule);
            found = true;
        }
        number = keyword->next;
    }
    return found;
}

/* The line has no newline of its own, so its end is copied and given one. */
static bool scan_end(const KeywordIndex *index, Span line, Bitset *rules) {
    enum { TAIL = 64 };
    char end[TAIL + 1];
    size_t length = line.length < TAIL ? line.length : TAIL;
    memcpy(end, line.bytes + line.length - length, length);
    end[length++] = '\n';
    size_t number =
        length < SHORTEST_KEYWORD ? 0 : index->first[hash_at(end + length - SHORTEST_KEYWORD)];
    return number && confirm(index, number, (Span){end, length}, rules);
}

bool keyword_index_scan(const KeywordIndex *index, Span line, Bitset *rules) {
    bool found = scan_end(index, line, rules);
#pragma GCC unroll 8
    for (size_t end = SHORTEST_KEYWORD; end <= line.length; end++) {
        size_t number = index->first[hash_at(line.bytes + end - SHORTEST_KEYWORD)];
        if (__builtin_expect(number != 0, 0))
            found |= confirm(index, number, (Span){line.bytes, end}, rules);
    }
    return found;
}

void keyword_index_free(KeywordIndex *index) {
    if (index)
        vec_free(&index->keywords);
    free(index);
}
