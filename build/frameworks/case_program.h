/* A test program whose framework is known, and so can be started on any of its cases. */
#pragma once

#include "build/frameworks/framework.h"

typedef struct CaseProgram {
    const Framework *framework;
    TestCommand command; /* as the user gave it, with the order fixed */
    const char *folder;
    double timeout, case_timeout; /* of one start and of one case; 0 for none */
    size_t slots;                 /* as in a JobSpec */
    uint64_t memory;              /* as in a JobSpec */
    int skip_code;                /* the exit status that means it was skipped, or 0 */
    bool must_run_cases;          /* ctest fails it when it exits to say that no case ran */
    double startup_seconds;       /* the longest that it has taken to get to its first case */
    CaseListing listing;
    bool listed;
} CaseProgram;

typedef struct {
    const StrList *cases; /* NULL for all that the user's filters choose */
    const char *log;
    bool alone;
    /* The one case is known to die, so it runs without a report that would hide its last words. */
    bool dies;
    /* Asked of each case that fails. If true, the process is of no more use, and is ended. */
    bool (*spoils_process)(void *self, const CaseOutcome *outcome);
    void *self;
} StartRequest;

typedef struct {
    JobResult job;
    CaseOutcomes outcomes;
    /* The program failed, and no case accounts for it: it crashed on its way out, for example. */
    bool failed_as_a_whole;
    /* It says that it ran no case, unlike a program whose report we could not follow. */
    bool ran_no_case;
    /* The limit on the whole start was reached, and the last case had used less than half of it. */
    bool out_of_time;
    char *device; /* as the program names it, or NULL */
} CaseStart;

/* Takes ownership of the command. Without a framework, the program can only give its command. */
CaseProgram case_program_new(const Framework *framework, TestCommand command, const char *folder);
void case_program_free(CaseProgram *program);
/* Asks the program the first time. Empty if it lists nothing. */
const CaseListing *case_program_list(Task *task, CaseProgram *program);
/* The command that runs these cases, or all for NULL. A long selection is written to a file beside
 * `log`. */
TestCommand case_program_command(Task *task, CaseProgram *program, const StrList *cases,
                                 const char *log, Error *error);
/* Removes a log, and any selection beside it. */
void case_program_remove_log(const char *log);

/* Starts the program once, and follows it until it ends, a case hangs, or a case spoils it. */
CaseStart case_program_start(Task *task, CaseProgram *program, const StartRequest *request);
void case_start_free(CaseStart *start);
