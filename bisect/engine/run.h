/* One invocation that probes: the state folder, the journal, the rules and the event loop. */
#pragma once

#include "base/map.h"
#include "base/secrets.h"
#include "bisect/engine/journal.h"
#include "bisect/engine/progress.h"
#include "bisect/engine/settings.h"
#include "bisect/result/result.h"
#include "build/process/runner.h"
#include "classify/classify.h"

/* A copy with other settings serves one configuration of a matrix. */
typedef struct {
    const RunSettings *settings;
    const ProbeSettings *probe;
    const char *state; /* absolute, and locked */
    const char *logs;  /* this invocation's folder of logs and reproducers */
    Rules *rules;
    Journal *journal;
    Progress *progress;
    const Map *costs;    /* from the history, the KnownCost of each category; may be NULL */
    Secrets *secrets;    /* of our environment and of each suite so far; kept out of findings */
    bool follows_budget; /* the last run of this command spent its budget */
    /* Bad input ends the run with no result. The machine's fault makes the result inconclusive,
     * with this as its reason. */
    Error *error;
} Run;

/* Returns a result, also when the task is cancelled; NULL only with run->error set. */
typedef Result *RunBody(Task *task, Run *run, void *context);

/* Opens everything, runs `body` and closes everything. The result is made inconclusive if the run
 * was cut short; if it was not, the journal's searches are finished. It is saved as the last
 * result. NULL on error. The caller checks beforehand that its reports can be written. */
Result *run_session(const RunSettings *settings, const ProbeSettings *probe, RunBody *body,
                    void *context, Error *error);
/* Whether the run was cancelled or has an error, so that nothing more should start. */
bool run_halted(const Task *task, const Run *run);

/* Gives a result its invocation, and shortens its paths for people. run_session does this too. */
void run_present(Result *result, const RunSettings *settings);
