/* --crossed: the suite and the compiler both moved, and two probes say which is to blame. */
#pragma once

#include "bisect/regression/hunt.h"

/* Adds a finding for each signature that the new suite shows with the new toolchain. */
void crossed_findings(Task *task, Hunt *hunt);
