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
    bool any_passed; /* a test or a case, whether it can be repeated or not */
    /* By signature, the first test whose output said that the machine lacks something. */
    Map complaints;
} DeviceHealth;

/* Judges a step that only asked whether there is a device. */
Reaction device_judge_check(DeviceHealth *health, ProbeRecord *record, const Step *step);
void device_remember_pass(DeviceHealth *health, const Step *step);
bool device_has_passed_a_test(const DeviceHealth *health);
/* Whether the machine has listed its devices, and so can be asked again. */
bool device_can_be_asked(const DeviceHealth *health);
/* Whether what passed before still does. */
bool device_still_works(Task *task, DeviceHealth *health);
void device_health_free(DeviceHealth *health);
