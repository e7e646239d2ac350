/* Sweeps over the graph, and finds the weight of every candidate's ancestors in linear time.
 *
 * Exact weights would take quadratic time, so a lower bound is used. In depth-first post-order, the
 * candidates that were first reached from a candidate form one run that ends with it, and all of
 * them are its ancestors. The part of that run which comes after one of its parents holds no
 * ancestor of that parent. So that parent's weight plus the weight of that part counts no ancestor
 * twice. The bound is exact along first parents and on the branches merged into them, and too low
 * only where branches cross. */
#include "strategies/history/graph.h"

Graph graph_new(const HistoryProblem *problem) {
    size_t count = problem->count;
    size_t edges = problem->parent_start ? problem->parent_start[count] : count - 1;
    Graph graph = {count, mem_alloc(count + 1, sizeof(uint32_t)),
                   mem_alloc(edges + 1, sizeof(uint32_t))};
    for (size_t at = 1; at <= count; at++)
        graph.start[at] = problem->parent_start ? problem->parent_start[at] : (uint32_t)at - 1;
    for (size_t edge = 0; edge < edges; edge++)
        graph.parents[edge] = problem->parent_start ? problem->parents[edge] : (uint32_t)edge;
    return graph;
}

void graph_free(Graph *graph) {
    free(graph->start);
    free(graph->parents);
}

bool graph_is_root(const Graph *graph, size_t candidate) {
    return graph->start[candidate] == graph->start[candidate + 1];
}

void graph_add_ancestors(const Graph *graph, Bitset *set) {
    for (size_t at = graph->count; at-- > 0;) {
        if (!set->words[at / 64])
            at -= at % 64;
        if (!bitset_has(set, at))
            continue;
        Parents parents = graph_parents(graph, at);
        vec_each (parent, &parents)
            bitset_add(set, *parent);
    }
}

void graph_add_descendants(const Graph *graph, Bitset *set) {
    for (size_t at = bitset_next(set, 0); at < graph->count; at++) {
        Parents parents = graph_parents(graph, at);
        vec_each (parent, &parents) {
            if (bitset_has(set, *parent))
                bitset_add(set, at);
        }
    }
}

Bitset *graph_ancestors(const Graph *graph, size_t candidate) {
    Bitset *set = bitset_new(graph->count);
    bitset_add(set, candidate);
    graph_add_ancestors(graph, set);
    return set;
}

Bitset *graph_descendants(const Graph *graph, size_t candidate) {
    Bitset *set = bitset_new(graph->count);
    bitset_add(set, candidate);
    graph_add_descendants(graph, set);
    return set;
}

uint32_t *graph_count_descendants(const Graph *graph, const IndexList *marks) {
    uint32_t *counts = mem_alloc(graph->count, sizeof *counts);
    for (size_t first = 0; first < marks->count; first += 64) {
        uint64_t *masks = mem_alloc(graph->count, sizeof *masks);
        for (size_t bit = 0; bit < 64 && first + bit < marks->count; bit++)
            masks[marks->items[first + bit]] |= UINT64_C(1) << bit;
        for (size_t at = graph->count; at-- > 0;) {
            if (!masks[at])
                continue;
            counts[at] += (uint32_t)__builtin_popcountll(masks[at]);
            Parents parents = graph_parents(graph, at);
            vec_each (parent, &parents)
                masks[*parent] |= masks[at];
        }
        free(masks);
    }
    return counts;
}

typedef struct {
    uint32_t candidate, edge; /* the next one to follow */
    uint32_t entered;         /* how many had their position by then */
} Visit;

typedef struct {
    const Graph *graph;
    const double *weights;
    uint32_t *rank; /* position plus 1; 0 for the unplaced and for those that are no members */
    double *before; /* the weight of all earlier positions */
    AncestorSums ancestry;
} Walk;

static void place(Walk *walk, const Visit *visit) {
    AncestorSums *ancestry = &walk->ancestry;
    size_t at = ancestry->count++;
    double through = walk->before[at + 1] = walk->before[at] + walk->weights[visit->candidate];
    walk->rank[visit->candidate] = (uint32_t)at + 1;
    ancestry->order[at] = visit->candidate;
    ancestry->from[at] = visit->entered;
    ancestry->weight[at] = through - walk->before[visit->entered];
    Parents parents = graph_parents(walk->graph, visit->candidate);
    vec_each (parent, &parents) {
        uint32_t rank = walk->rank[*parent];
        if (!rank)
            continue;
        uint32_t from = rank > visit->entered ? rank : visit->entered;
        double weight = ancestry->weight[rank - 1] + (through - walk->before[from]);
        if (weight > ancestry->weight[at]) {
            ancestry->weight[at] = weight;
            ancestry->base[at] = rank;
            ancestry->from[at] = from;
        }
    }
}

static void walk_from(Walk *walk, uint32_t tip, const Bitset *members, Visit *stack) {
    const Graph *graph = walk->graph;
    size_t depth = 0;
    stack[depth++] = (Visit){tip, graph->start[tip], (uint32_t)walk->ancestry.count};
    while (depth) {
        Visit *visit = &stack[depth - 1];
        if (visit->edge == graph->start[visit->candidate + 1]) {
            place(walk, visit);
            depth--;
            continue;
        }
        uint32_t parent = graph->parents[visit->edge++];
        if (bitset_has(members, parent) && !walk->rank[parent])
            stack[depth++] = (Visit){parent, graph->start[parent], (uint32_t)walk->ancestry.count};
    }
}

AncestorSums ancestor_sums_new(const Graph *graph, const Bitset *members, const double *weights) {
    size_t count = bitset_count(members);
    Walk walk = {graph, weights, mem_alloc(graph->count, sizeof(uint32_t)),
                 mem_alloc(count + 1, sizeof(double)),
                 .ancestry = {.order = mem_alloc(count, sizeof(uint32_t)),
                              .base = mem_alloc(count, sizeof(uint32_t)),
                              .from = mem_alloc(count, sizeof(uint32_t)),
                              .weight = mem_alloc(count, sizeof(double))}};
    Visit *stack = mem_alloc(count, sizeof *stack);
    for (size_t at = graph->count; walk.ancestry.count < count && at-- > 0;)
        if (bitset_has(members, at) && !walk.rank[at])
            walk_from(&walk, (uint32_t)at, members, stack);
    free(stack);
    free(walk.before);
    free(walk.rank);
    return walk.ancestry;
}

double *ancestor_sums_of(const AncestorSums *ancestry, const double *values) {
    double *before = mem_alloc(ancestry->count + 1, sizeof *before);
    double *sums = mem_alloc(ancestry->count, sizeof *sums);
    for (size_t at = 0; at < ancestry->count; at++) {
        before[at + 1] = before[at] + values[ancestry->order[at]];
        sums[at] = before[at + 1] - before[ancestry->from[at]];
        if (ancestry->base[at])
            sums[at] += sums[ancestry->base[at] - 1];
    }
    free(before);
    return sums;
}

void ancestor_sums_free(AncestorSums *ancestry) {
    free(ancestry->order);
    free(ancestry->base);
    free(ancestry->from);
    free(ancestry->weight);
}
