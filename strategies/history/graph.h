/* Reachability among candidates. Parents come first, so each question is one sweep. */
#pragma once

#include "strategies/history.h"

typedef struct {
    size_t count;
    uint32_t *start, *parents;
} Graph;

typedef struct {
    const uint32_t *items;
    size_t count;
} Parents;

static inline Parents graph_parents(const Graph *graph, size_t child) {
    return (Parents){graph->parents + graph->start[child],
                     graph->start[child + 1] - graph->start[child]};
}

Graph graph_new(const HistoryProblem *problem);
void graph_free(Graph *graph);
bool graph_is_root(const Graph *graph, size_t candidate);

/* Everywhere here a candidate counts among its own ancestors and descendants. */
Bitset *graph_ancestors(const Graph *graph, size_t candidate) NEVER_NULL;
Bitset *graph_descendants(const Graph *graph, size_t candidate) NEVER_NULL;
void graph_add_ancestors(const Graph *graph, Bitset *set);
void graph_add_descendants(const Graph *graph, Bitset *set);
/* For each candidate, how many of `marks` (which may repeat) descend from it. */
uint32_t *graph_count_descendants(const Graph *graph, const IndexList *marks) NEVER_NULL;

/* Sums over the ancestors of all members of a set at once. Arrays here go by position in `order`.
 */
typedef struct {
    size_t count;
    uint32_t *order;
    /* The ancestors of i are taken to be those of base[i] - 1, if any, and from[i] up to i. */
    uint32_t *base, *from;
    double *weight; /* of the ancestors */
} AncestorSums;

AncestorSums ancestor_sums_new(const Graph *graph, const Bitset *members, const double *weights);
double *ancestor_sums_of(const AncestorSums *ancestry, const double *values) NEVER_NULL;
void ancestor_sums_free(AncestorSums *ancestry);
