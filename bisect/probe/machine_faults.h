/* Tells a step that the machine made fail from one that failed by itself. */
#pragma once

#include "bisect/probe/device_health.h"

#define DEVICE_STOPPED_WORKING "a test that had passed fails now, so the machine is at fault"

/* Retries the failed step or stops the probe where the machine may be at fault. Returns
 * REACT_GO_ON where it is not. */
Reaction machine_check_failure(Task *task, DeviceHealth *health, ProbeRecord *record,
                               const Step *step, const Finding *root_cause);
/* For a test that has failed alone: why the machine is to blame, or NULL if nothing shows that it
 * is. `test` tells it from the other tests of the probe. */
const char *machine_fault(Task *task, DeviceHealth *health, const ProbeRecord *record,
                          const Step *step, const char *test, const Finding *root_cause);
/* For the root cause of a test that failed by itself. Until some test has passed, the machine is
 * still in doubt, and the unit is provisional. Otherwise the finding gets the class of a test. */
void machine_acquit(const DeviceHealth *health, UnitRecord *unit, const JobResult *job,
                    Finding *root_cause);
/* Ends the probe as BROKEN if a test has complained of the machine, and none has passed. */
void machine_review_survey(const DeviceHealth *health, ProbeRecord *record);
