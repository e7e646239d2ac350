/* Collects how each case ended, from what a framework reads in a program's output. That output may
 * stop anywhere, so a case counts as running from its start until its end is seen. */
#pragma once

#include "base/map.h"
#include "base/strlist.h"
#include "base/text.h"
#include "build/frameworks/case_status.h"

typedef struct {
    char *name;
    CaseStatus status;
    char *output; /* what was printed for a case that failed; else NULL */
} CaseOutcome;

/* In the order in which the cases ran. */
typedef VEC(CaseOutcome) CaseOutcomes;

/* A zeroed one has read nothing. */
typedef struct {
    const StrList *names; /* of all cases, if the framework needs a listing */
    CaseOutcomes outcomes;
    char *running;
    Text output;   /* of the running case, cut to its head and tail */
    bool complete; /* the framework got to the end of its run */
    bool garbled;  /* the report stopped making sense, so it proves nothing */
    char *device;  /* as the program names it, or NULL */
    void *own;     /* the framework's, which `release` frees */
    void (*release)(void *own);
} CaseReader;

void case_reader_begin(CaseReader *reader, const char *name);
void case_reader_add_output(CaseReader *reader, const char *text);
/* Does nothing unless a case is running. */
void case_reader_end(CaseReader *reader, CaseStatus status);
void case_reader_free(CaseReader *reader);
/* Keeps the first `count` of them. */
void case_outcomes_truncate(CaseOutcomes *outcomes, size_t count);
void case_outcomes_free(CaseOutcomes *outcomes);
