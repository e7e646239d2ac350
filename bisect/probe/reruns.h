/* Decides how often a test program runs, and what its runs amount to. */
#pragma once

#include "bisect/probe/device_health.h"
#include "bisect/probe/doubt.h"

typedef struct {
    ProbeRecord *record;
    DeviceHealth *device;
    DoubtPolicy policy;
    Map by_test;
    size_t failures_in_a_row;
} Reruns;

/* Judges one run of a unit's test program in a survey. */
Reaction reruns_judge(Task *task, Reruns *reruns, const Step *step);
/* Whether the runs of this step's test, from its attempt 0 on, have made a finding. */
bool reruns_believed(const Reruns *reruns, const Step *step);
/* Counts a test that has had all its runs, whether it passed, failed or was skipped. */
Reaction reruns_add_test(Reruns *reruns, const Step *step);
void reruns_free(Reruns *reruns);
