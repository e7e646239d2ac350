/* --match: which findings the user's pattern fits. */
#pragma once

#include "base/error.h"
#include "classify/finding.h"

typedef struct Match Match;

Match *match_new(const char *pattern, Error *error);
void match_free(Match *match);
/* Sets `matched` in each finding whose message the pattern fits. If it fits no message from a log
 * but does fit another line of it, the first finding from that log is marked. */
void match_mark(Match *match, const Findings *findings);
