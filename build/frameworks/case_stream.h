/* Follows the console and the report of a running test program, and feeds them to its framework. */
#pragma once

#include "build/frameworks/framework.h"
#include "build/process/capped_log.h"

/* A file that another process appends to, and that may not exist yet. */
typedef struct {
    char *path;
    int file; /* -1 until it exists */
    uint64_t offset, freed;
} GrowingFile;

/* It must stay where it is once it has read something. */
typedef struct {
    const Framework *framework;
    CaseReader reader;
    GrowingFile console, report;
    Text line;     /* the console's unfinished one */
    CappedLog log; /* the copy of the console that is kept */
} CaseStream;

CaseStream case_stream_open(const Task *task, const Framework *framework, const char *log);
/* Reads some of what has arrived. Returns whether more is waiting. */
bool case_stream_read(CaseStream *stream);
/* Reads the rest, once the program has ended. */
void case_stream_finish(CaseStream *stream);
/* Closes the log, and removes the files that were followed. */
void case_stream_close(CaseStream *stream);

/* Hands the framework each line that these bytes of console complete. */
void case_stream_add_console(CaseStream *stream, const char *bytes, size_t length);
