/* A 64-bit hash that is fast enough for whole compilers and all the objects of a build. Keys that
 * go into the journal are digests; see digest.h. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

uint64_t hash_bytes(const void *bytes, size_t length);
uint64_t hash_text(const char *text);
/* Of the two values, in this order. */
uint64_t hash_pair(uint64_t first, uint64_t second);
/* Of the file's bytes; 0 if it is empty or cannot be read. */
uint64_t hash_contents(const char *path);
/* Of what changes whenever the file is rewritten, even with its old time stamp. */
uint64_t hash_identity(const struct stat *status);

static inline int64_t nanoseconds_of(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}
