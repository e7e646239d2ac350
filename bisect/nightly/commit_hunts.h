/* Triage's hunts through the commits of the suite and of the compiler. */
#pragma once

#include "bisect/nightly/inquiry.h"

/* A failure that the suite's commits brought gets its blame and its commit. One that the old suite
 * shows too loses the suite from its suspects. */
void hunt_suite_commits(Task *task, const Run *run, const Inquiries *inquiries);
/* For failures that the compiler brought, where --toolchain-build is given. */
void hunt_compiler_commits(Task *task, const Run *run, const Inquiries *inquiries);
