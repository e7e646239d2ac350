/* What one run of lit said of one unit, gathered into a step for the observer. */
#pragma once

#include "build/suites/lit/lit.h"
#include "build/suites/lit/output.h"

/* A zeroed one has heard nothing. */
typedef struct {
    size_t announced; /* how many of its shards lit has finished; one for an ordinary test */
    bool announced_failure, reported, timed_out;
    bool supported; /* some of it ran */
    double seconds;
    char *log; /* NULL unless it failed */
    size_t log_length;
    StrList cases;
    LitFacts facts;
} LitAttempt;

void lit_attempt_announce(LitAttempt *attempt, const char *code);
/* Adds a test's result, or that of one of a program's cases. */
void lit_attempt_add(LitAttempt *attempt, const Probing *probing, const LitTest *test,
                     const LitResult *result, size_t log_size);
/* Whether lit has announced that all of the unit passed, or is unsupported. */
bool lit_attempt_announced_pass(const LitAttempt *attempt, const LitTest *test);
/* Hands the attempt to the observer. `step` has its unit, its number and whether it ran alone. */
Reaction lit_attempt_report(Task *task, const LitAttempt *attempt, const Probing *probing,
                            Step step);
/* Leaves the log, which a finding may name. */
void lit_attempt_clear(LitAttempt *attempt);
