/* Sets of indices below a fixed size. Operands of one call have the same size. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/mem.h"

typedef struct {
    size_t size;
    uint64_t words[];
} Bitset;

/* What these three return is released with free(). */
Bitset *bitset_new(size_t size) NEVER_NULL;
Bitset *bitset_full(size_t size) NEVER_NULL;
Bitset *bitset_copy(const Bitset *set) NEVER_NULL;

static inline size_t bitset_word_count(const Bitset *set) {
    return (set->size + 63) / 64;
}

static inline bool bitset_has(const Bitset *set, size_t index) {
    return set->words[index / 64] >> (index % 64) & 1;
}

static inline void bitset_add(Bitset *set, size_t index) {
    set->words[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void bitset_remove(Bitset *set, size_t index) {
    set->words[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

void bitset_clear(Bitset *set);
void bitset_assign(Bitset *set, const Bitset *other);
void bitset_unite(Bitset *set, const Bitset *other);
void bitset_intersect(Bitset *set, const Bitset *other);
void bitset_subtract(Bitset *set, const Bitset *other);
bool bitset_equal(const Bitset *left, const Bitset *right);
bool bitset_within(const Bitset *part, const Bitset *whole);
bool bitset_overlaps(const Bitset *left, const Bitset *right);
size_t bitset_count(const Bitset *set);
/* The first member at or after `from`, or set->size. */
size_t bitset_next(const Bitset *set, size_t from);
/* The members as "0-3,7". */
char *bitset_ranges(const Bitset *set) NEVER_NULL;

#define bitset_each(index, set)                                                                    \
    for (size_t(index) = bitset_next(set, 0); (index) < (set)->size;                               \
         (index) = bitset_next(set, (index) + 1))
