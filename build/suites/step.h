/* For kinds of suite: runs one process as a step, as often as the observer asks. */
#pragma once

#include "build/suites/suite.h"

/* What every step of one call of a suite shares. */
typedef struct {
    Suite *suite;
    const Observer *observer;
    Error *error;
} Probing;

/* Called around each attempt; `after` may correct `failed`. Each may be NULL. */
typedef struct {
    void *self;
    void (*before)(void *self, const Step *step, JobSpec *job);
    void (*after)(void *self, Step *step);
    /* True if the attempt was made already; it has then filled in the step and its log. */
    bool (*recall)(void *self, Step *step);
} StepHooks;

/* The caller fills in what the step is; the job gets its folder, variables and log from that, and
 * its script too unless it has a command of its own. Returns GO_ON, DROP_UNIT or STOP; GO_ON with
 * step->job.end JOB_CANCELLED when the task was cancelled. */
Reaction step_run(Task *task, const Probing *probing, Step *step, JobSpec job,
                  const StepHooks *hooks);

static inline bool step_passed(const Step *step) {
    return !step->failed && step->job.end != JOB_CANCELLED;
}
