/* Decides how often a test program runs, and what its runs amount to. */
#pragma once

#include "bisect/probe/device_health.h"

typedef struct {
    ProbeRecord *record;
    DeviceHealth *device;
    unsigned passes; /* as in the SurveyPlan */
    Map by_program;
    size_t failures_in_a_row;
} Reruns;

/* Judges one run of a unit's test program in a survey. */
Reaction reruns_judge(Task *task, Reruns *reruns, const Step *step);
void reruns_free(Reruns *reruns);
