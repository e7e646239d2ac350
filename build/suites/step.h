/* Runs one process as a step, as often as the observer asks. */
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

/* The caller describes the step. The job takes its folder and variables from the step, and its
 * script too unless the job has a command of its own. Returns the observer's last reaction, which
 * is never a retry. If the task was cancelled, that is REACT_GO_ON and step->job.end is
 * JOB_CANCELLED. */
Reaction step_run(Task *task, const Probing *probing, Step *step, JobSpec job,
                  const StepHooks *hooks);

static inline bool step_passed(const Step *step) {
    return !step->failed && step->job.end != JOB_CANCELLED;
}
