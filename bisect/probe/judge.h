/* The observer of every probe: decides whether a failing step is the unit's fault, the machine's or
 * luck, and collects the findings. */
#pragma once

#include "bisect/probe/probe.h"

typedef struct {
    cJSON *findings; /* NULL while it has none */
    double build_seconds, test_seconds;
    cJSON *stumble; /* the finding of a failure that never came again */
    bool finished;
    bool provisional; /* a device error, while no passing test could vouch for the machine */
} UnitRecord;

/* A run that passed, to be repeated when the machine is in doubt. */
typedef struct {
    char *script, *folder;
    StrList env;
    double seconds;
} Canary;

enum { CANARY_DEVICE_CHECK, CANARY_FIRST, CANARY_LATEST, CANARY_COUNT };

typedef struct {
    Run *run;
    Suite *suite;
    const SurveyPlan *plan; /* NULL outside a survey */
    const char *search;     /* where finished units are recorded, or NULL */
    UnitRecord *units;      /* in a survey */
    cJSON *findings;        /* those of no unit */
    double seconds;
    bool names_case; /* of a program that dies outside a survey, by a second run */
    bool cannot_tell;
    struct {
        double total, count;
    } peaks[STAGE_COMMAND + 1];

    Map trials;
    Canary canaries[CANARY_COUNT];
    size_t failures_in_a_row, failed_device_checks;
} Judge;

Observer judge_observer(Judge *judge);
/* Takes the findings of no unit over. */
Verdict judge_verdict(const Task *task, Judge *judge);
void judge_free(Judge *judge);
/* The journal's form of a unit's record. */
Verdict judge_unit_verdict(const UnitRecord *record);
void judge_record_unit(Judge *judge, size_t unit);

/* For the judge's own parts. */

/* Retries or stops where the machine may be at fault; REACT_GO_ON where it is not. */
Reaction judge_machine(Judge *judge, const Step *step, const cJSON *root_cause);
/* Ends the probe as BROKEN, with this step's root cause as its finding. */
Reaction judge_broken(Judge *judge, const Step *step, const char *reason);
/* Explains the step, and gives the findings to its unit. Returns the root cause, or NULL. */
cJSON *judge_blame(Judge *judge, const Step *step);
/* Gives the unit a finding for passing, but over the limit of this option. */
Reaction judge_too_slow(Judge *judge, size_t unit, Stage stage, double limit);

Reaction trial_judge(Task *task, Judge *judge, const Step *step);
void trial_free(void *trial);

Reaction device_judge_check(Judge *judge, const Step *step);
void device_remember_pass(Judge *judge, const Step *step);
/* Whether what passed before still does. */
bool device_still_works(Task *task, Judge *judge);
void device_forget(Judge *judge);
