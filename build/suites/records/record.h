/* The record of one step, and the file that holds it. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strlist.h"

typedef enum { RECORD_NONE, RECORD_STARTED, RECORD_FAILED, RECORD_PASSED } RecordState;

typedef struct {
    uint64_t contents;
    unsigned mode;
} RecordedOutput;

/* Paths are portable: see files_portable. */
typedef struct {
    RecordState state;
    uint64_t command; /* with its variables and its tools */
    uint64_t inputs;  /* of the names and contents of all that it read; 0 matches nothing */
    bool tied;        /* to this source folder, whose path is then a part of `inputs` */
    double seconds;
    int64_t output_time; /* the stamp that we left on the first output, by which we know our own */
    VEC(RecordedOutput) outputs;
    StrList headers; /* as its depfile named them */
    StrList written; /* files that its command names, but that it writes, such as a map or a log */
} StepRecord;

/* A file that is missing or of another version gives RECORD_NONE, and a torn one RECORD_STARTED. */
StepRecord step_record_read(const char *path);
StepRecord step_record_parse(char *text);
/* Reads only the state, the hashes and the times. */
StepRecord step_record_read_heading(const char *path);
bool step_record_write(const char *path, const StepRecord *record, Error *error);
void step_record_free(StepRecord *record);
