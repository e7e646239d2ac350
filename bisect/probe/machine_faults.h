/* Tells a step that the machine made fail from one that failed by itself. */
#pragma once

#include "bisect/probe/record.h"

/* Retries the failed step or stops the probe where the machine may be at fault. Returns
 * REACT_GO_ON where it is not. */
Reaction machine_check_failure(ProbeRecord *record, const Step *step, const Finding *root_cause);
