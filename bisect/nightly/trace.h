/* Finds what brought failures that came between the same two runs. */
#pragma once

#include "bisect/nightly/inquiry.h"

/* Fills in each explanation's blame, evidence and culprit, as far as they can be had. */
void trace_failures(Task *task, const Run *run, const Inquiries *inquiries);
