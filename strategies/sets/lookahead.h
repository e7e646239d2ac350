/* The probes that the search is most likely to ask for next. They fill the slots that its one
 * next probe would leave idle. */
#pragma once

#include "strategies/sets/evidence.h"

typedef struct {
    SetStep step;
    size_t repeat; /* how many more probes of the same units come before it */
} PlannedProbe;

typedef VEC(PlannedProbe) Lookahead;

/* At most one probe for each slot, the likeliest first. None means that the search is over. */
Lookahead lookahead_new(Evidence *evidence);
void lookahead_free(Lookahead *lookahead);
