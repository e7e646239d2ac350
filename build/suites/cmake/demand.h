/* Which edges the goals of one build need, and for whom. Goals belong to groups, each of which is
 * named by a unit. An edge that several groups need is shared, and its group is NO_UNIT. */
#pragma once

#include "build/ninja/graph.h"

typedef struct Demand Demand;

Demand *demand_new(const NinjaGraph *graph) NEVER_NULL;
void demand_free(Demand *demand);

void demand_add(Demand *demand, size_t goal, size_t group);
/* Takes back one demand_add of this goal, and appends the edges that nobody needs any more. */
void demand_remove(Demand *demand, size_t goal, Edges *unneeded);

size_t demand_group(const Demand *demand, size_t edge);
/* Whether all who needed it have gone. An edge that was never asked for is not abandoned: ninja
 * also learns of dependencies from depfiles and dyndep files. */
bool demand_is_abandoned(const Demand *demand, size_t edge);
