/* Runs commands of our own making, and classifies their failure. Unlike a probe, an attempt leaves
 * no log and no reproducer in the state folder, since a reduction makes thousands. */
#pragma once

#include "bisect/narrow/narrowing.h"

typedef struct {
    const char *script;
    const char *folder; /* where it starts, and where the tools keep their temporary files */
    const StrList *env; /* laid over the build's, or over the tests' if it runs one; may be NULL */
    bool runs_test;
    size_t slots;            /* set for a whole build or a reducer, which then has no time limit */
    const char *sought;      /* a signature that is to win over any other in the log; may be NULL */
    const char *log;         /* where its output is kept; may be NULL */
    bool in_own_environment; /* it sets the suite's variables itself, as a bundle's scripts do */
} AttemptSpec;

typedef struct {
    JobResult job;
    Findings findings; /* empty if it passed or was stopped */
    bool passed;
} Attempt;

Attempt attempt_run(Task *task, const Narrowing *narrowing, const AttemptSpec *spec);
/* Runs one command. Under a finding that is a time-out, it gets the limit that was exceeded. */
Attempt attempt_words(Task *task, const Narrowing *narrowing, const StrList *words,
                      const char *folder, const StrList *env);
bool attempt_words_pass(Task *task, const Narrowing *narrowing, const StrList *words,
                        const char *folder);
/* The root cause's signature, or NULL. */
const char *attempt_signature(const Attempt *attempt);
/* Whether it shows the narrowing's own failure. */
bool attempt_shows(const Attempt *attempt, const Narrowing *narrowing);
void attempt_free(Attempt *attempt);

/* For a build that timed out, the sh words that end a command at its limit, and a space. Otherwise
 * "". */
char *attempt_time_limit(const Narrowing *narrowing) NEVER_NULL;
