/* Watches whether the device still works, so that no category is blamed for a broken one. */
#pragma once

#include "bisect/probe/record.h"

/* A run that passed, kept so that it can be repeated when the machine is in doubt. */
typedef struct {
    char *script, *folder;
    StrList env;
    double seconds;
} Canary;

enum { CANARY_DEVICE_CHECK, CANARY_FIRST, CANARY_LATEST, CANARY_COUNT };

typedef struct {
    Canary canaries[CANARY_COUNT];
    size_t failed_checks;
} DeviceHealth;

/* Judges a step that only asked whether there is a device. */
Reaction device_judge_check(DeviceHealth *health, ProbeRecord *record, const Step *step);
void device_remember_pass(DeviceHealth *health, const Step *step);
bool device_has_passed_a_test(const DeviceHealth *health);
/* Whether what passed before still does. */
bool device_still_works(Task *task, DeviceHealth *health);
void device_health_free(DeviceHealth *health);
