/* Triage's bundles. */
#pragma once

#include "bisect/nightly/inquiry.h"

/* Narrows the failure, and writes its bundle in a folder of its own below --bundle. Returns false
 * if it was cut short, so that another night should try again. */
bool bundle_failure(Task *task, const Run *run, Inquiry *inquiry);
