/* A log that keeps the head and the tail of endless output, in bounded memory and disk. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    int file;
    size_t half;
    uint64_t seen;
    char *tail;  /* a ring of `half` bytes, once the head is full */
    int failure; /* the first errno */
} CappedLog;

CappedLog capped_log_open(const char *path, uint64_t size);
void capped_log_add(CappedLog *log, const char *bytes, size_t length);
bool capped_log_truncated(const CappedLog *log);
void capped_log_close(CappedLog *log);
