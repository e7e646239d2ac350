/* Runs the user's ninja so that it decides what is to be built, but asks us to run each command.
 * We answer when the command has passed or failed, or refuse it, which ninja takes as a failure. */
#pragma once

#include "build/process/job.h"

typedef struct {
    const char *program;
    const char *folder; /* of the build; NULL for an empty one, with nothing but milestones */
    const StrList *env;
    /* If not, ninja runs the commands itself. Those that failed are then requested afterwards, with
     * the milestones, and answers to them have no effect. */
    bool hooked;
} Ninja;

/* Finds out whether this ninja takes the hook, and sets `hooked`. A static one does not. */
void ninja_try_hook(Task *task, Ninja *ninja);

/* Some targets. Its number is requested as soon as they are all up to date, also where that took no
 * work, and never if one of them fails. */
typedef struct {
    size_t number;
    StrList targets;
} Milestone;

typedef struct {
    VEC(Milestone) milestones;
    StrList missing; /* sources that do not exist, at which ninja would refuse the whole build */
} NinjaGoals;

void ninja_goals_free(NinjaGoals *goals);

typedef struct {
    unsigned number;     /* to answer by; 0 where ninja waits for no answer */
    const char *command; /* lasts until the next request; NULL for a milestone */
    size_t milestone;
} NinjaRequest;

typedef struct NinjaRun NinjaRun;

/* Starts a keep-going build, as a child of `task` whose argument is the run. NULL on error. */
NinjaRun *ninja_run_start(Task *task, const Ninja *ninja, const NinjaGoals *goals, Error *error);
/* Becomes readable when there is a request. */
int ninja_run_descriptor(const NinjaRun *run);
/* False if there is none now. */
bool ninja_run_next(NinjaRun *run, NinjaRequest *request);
void ninja_run_answer(NinjaRun *run, unsigned number, bool passed);
/* Makes ninja end in place of starting another command. Open requests still need their answers. */
void ninja_run_stop(NinjaRun *run);
/* Once its task has ended: false if ninja gave up for another reason than a failed command. */
bool ninja_run_check(const NinjaRun *run, Error *error);
void ninja_run_free(NinjaRun *run);
