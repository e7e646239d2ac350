/* --match: which findings the user's pattern fits. */
#pragma once

#include "base/json.h"

typedef struct Match Match;

Match *match_new(const char *pattern, Error *error);
void match_free(Match *match);
/* Sets "matched" on each finding whose message it fits; where it fits none from a log but another
 * line there, on the first from that log. */
void match_mark(Match *match, cJSON *findings);
