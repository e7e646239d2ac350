/* An edge is claimed once by each needed edge that uses it, and once for each time that it is a
 * goal. So adding or removing all the goals takes time in proportion to the graph. */
#include "build/suites/cmake/demand.h"

#include "build/suites/suite.h"

typedef struct {
    size_t claims, group;
    bool was_claimed;
} EdgeDemand;

struct Demand {
    const NinjaGraph *graph;
    EdgeDemand *edges;
};

Demand *demand_new(const NinjaGraph *graph) {
    Demand *demand = mem_alloc(1, sizeof *demand);
    *demand = (Demand){graph, mem_alloc(ninja_edge_count(graph) + 1, sizeof(EdgeDemand))};
    return demand;
}

void demand_free(Demand *demand) {
    free(demand->edges);
    free(demand);
}

static void push_makers(const Demand *demand, size_t edge, Edges *pending) {
    vec_each (maker, ninja_edge_makers(demand->graph, edge))
        vec_push(pending, *maker);
}

static void share(Demand *demand, size_t first) {
    Edges pending = {0};
    vec_push(&pending, first);
    while (pending.count) {
        size_t edge = pending.items[--pending.count];
        if (demand->edges[edge].group != NO_UNIT)
            push_makers(demand, edge, &pending);
        demand->edges[edge].group = NO_UNIT;
    }
    vec_free(&pending);
}

void demand_add(Demand *demand, size_t goal, size_t group) {
    Edges pending = {0}, shared = {0};
    vec_push(&pending, goal);
    while (pending.count) {
        size_t edge = pending.items[--pending.count];
        EdgeDemand *own = &demand->edges[edge];
        if (!own->claims++) {
            *own = (EdgeDemand){1, group, true};
            push_makers(demand, edge, &pending);
        } else if (own->group != group) {
            vec_push(&shared, edge);
        }
    }
    vec_each (edge, &shared)
        share(demand, *edge);
    vec_free(&shared);
    vec_free(&pending);
}

void demand_remove(Demand *demand, size_t goal, Edges *unneeded) {
    Edges pending = {0};
    vec_push(&pending, goal);
    while (pending.count) {
        size_t edge = pending.items[--pending.count];
        if (--demand->edges[edge].claims)
            continue;
        vec_push(unneeded, edge);
        push_makers(demand, edge, &pending);
    }
    vec_free(&pending);
}

size_t demand_group(const Demand *demand, size_t edge) {
    return demand->edges[edge].was_claimed ? demand->edges[edge].group : NO_UNIT;
}

bool demand_is_abandoned(const Demand *demand, size_t edge) {
    return demand->edges[edge].was_claimed && !demand->edges[edge].claims;
}
