/* The judge hears of each step that a suite runs for a probe. It decides whether a failure is the
 * unit's fault, the machine's or chance, and tells the suite what to do next. */
#pragma once

#include "bisect/probe/reruns.h"

typedef struct {
    ProbeRecord record;
    DeviceHealth device;
    Reruns reruns;
    bool names_case; /* a program that dies outside a survey is run again to name its case */
    struct {
        double total, count;
    } peaks[STAGE_COMMAND + 1]; /* of memory */
} Judge;

/* Set `record` first. The judge must stay where it is from then on. */
Observer judge_observer(Judge *judge);
void judge_free(Judge *judge);
