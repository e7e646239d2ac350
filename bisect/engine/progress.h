/* What the user sees on standard error while probes run: a live bar on a terminal, and plain lines
 * with a heartbeat elsewhere. Text from logs is made harmless here. */
#pragma once

#include <stdbool.h>

#include "base/secrets.h"

typedef struct Progress Progress;

Progress *progress_new(bool quiet, const Secrets *secrets) NEVER_NULL;
void progress_free(Progress *progress);
/* Starts the counts again under a new heading. */
void progress_phase(Progress *progress, const char *format, ...) PRINTF_LIKE(2);
/* A line that stays. */
void progress_note(Progress *progress, const char *format, ...) PRINTF_LIKE(2);
void progress_steps_left(Progress *progress, size_t count);
void progress_step_done(Progress *progress, bool failed);
void progress_tick(Progress *progress);
