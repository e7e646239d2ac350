/* Growable arrays of any type. A zeroed one is empty. */
#pragma once

#include <string.h>

#include "base/mem.h"

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    } // NOLINT(bugprone-macro-parentheses)

static inline void *vec_with_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count < *capacity)
        return items;
    *capacity = count ? count * 2 : 4;
    return mem_resize(items, *capacity, size);
}

#define vec_push(vec, ...)                                                                         \
    ((vec)->items =                                                                                \
         vec_with_room((vec)->items, (vec)->count, &(vec)->capacity, sizeof *(vec)->items),        \
     (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

/* `item` points at each element in turn; the loop must not grow the vector. */
#define vec_each(item, vec)                                                                        \
    for (__typeof__((vec)->items + 0)(item) = (vec)->items;                                        \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

/* For a vector of pointers: `item` is each pointer in turn. The loop must not grow the vector. */
#define vec_each_pointer(item, vec)                                                                \
    for (__typeof__(*(vec)->items + 0) const *item##_slot = (vec)->items; item##_slot;             \
         item##_slot = NULL)                                                                       \
        for (__typeof__ (*(vec)->items + 0)(item) = NULL;                                          \
             item##_slot < (vec)->items + (vec)->count && ((item) = *item##_slot, 1);              \
             item##_slot++)

/* Closes the gap that the element at `index` leaves, and so keeps the order. */
#define vec_remove(vec, index)                                                                     \
    ((void)memmove((vec)->items + (index), (vec)->items + (index) + 1,                             \
                   ((vec)->count - (index)-1) * sizeof *(vec)->items),                             \
     (void)(vec)->count--)

#define vec_free(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
