/* One invocation that probes: the state folder, the journal, the rules and the event loop. */
#pragma once

#include "bisect/cli/options.h"
#include "bisect/engine/journal.h"
#include "bisect/engine/progress.h"
#include "build/process/runner.h"
#include "classify/classify.h"

/* A copy with other `options` serves one configuration of a matrix. */
typedef struct {
    const Options *options;
    const char *state; /* absolute, and locked */
    const char *logs;  /* this invocation's folder of logs and reproducers */
    Rules *rules;
    Journal *journal;
    Progress *progress;
    /* The last run spent its budget. That is last night's, as a rule, and what a test or a command
     * depends on may have changed unseen. */
    bool follows_budget;
    /* Bad input ends the run with no result. The machine's fault makes the result inconclusive,
     * with this as its reason. */
    Error *error;
} Run;

/* Returns a result, also when the task is cancelled; NULL only with run->error set. */
typedef cJSON *Inquiry(Task *task, Run *run, void *context);

/* Opens everything, runs the inquiry and closes everything. The result is made inconclusive if the
 * run was cut short; if it was not, the journal's searches are finished. It is kept as the last
 * result. NULL on error. */
cJSON *run_inquiry(const Options *options, Inquiry *inquiry, void *context, Error *error);
/* Cancelled, or something has set run->error: start nothing more. */
bool run_halted(const Task *task, const Run *run);
