/* Allocation that cannot fail: without memory the program ends as inconclusive. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* The memory is zeroed. */
void *mem_alloc(size_t count, size_t size) NEVER_NULL;
void *mem_resize(void *block, size_t count, size_t size) NEVER_NULL;
/* Checks a pointer that a library allocated, and ends the program if it is NULL. */
void *mem_checked(void *block) NEVER_NULL;
