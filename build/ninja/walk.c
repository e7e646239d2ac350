/* Follows the edges of a graph. Every walk keeps its own stack, since a chain can be long. */
#include "build/ninja/model.h"

void ninja_connect_edges(NinjaGraph *graph) {
    for (size_t index = 0; index < graph->edges.count; index++) {
        Edge *edge = &graph->edges.items[index];
        Nodes inputs = edge_nodes(edge, PART_INPUTS, PART_ORDER_ONLY);
        vec_each_pointer (input, &inputs)
            if (input->edge != NO_EDGE) {
                vec_push(&edge->makers, input->edge);
                vec_push(&graph->edges.items[input->edge].users, index);
            }
    }
}

const Edges *ninja_edge_makers(const NinjaGraph *graph, size_t edge) {
    return &graph->edges.items[edge].makers;
}

static Bitset *reachable(const NinjaGraph *graph, const Edges *starts, bool towards_users) {
    Bitset *seen = bitset_new(graph->edges.count);
    Edges pending = {0};
    vec_each (start, starts)
        vec_push(&pending, *start);
    while (pending.count) {
        size_t index = pending.items[--pending.count];
        if (bitset_has(seen, index))
            continue;
        bitset_add(seen, index);
        const Edge *edge = &graph->edges.items[index];
        vec_each (next, towards_users ? &edge->users : &edge->makers)
            vec_push(&pending, *next);
    }
    vec_free(&pending);
    return seen;
}

Bitset *ninja_edges_before(const NinjaGraph *graph, const Edges *edges) {
    return reachable(graph, edges, false);
}

Bitset *ninja_edges_after(const NinjaGraph *graph, const Edges *edges) {
    return reachable(graph, edges, true);
}

StrList ninja_edge_files_read(const NinjaGraph *graph, size_t edge) {
    StrList files = {0};
    Map expanded = {0};
    Edges pending = {0};
    vec_push(&pending, edge);
    while (pending.count) {
        const Edge *next = &graph->edges.items[pending.items[--pending.count]];
        Nodes inputs = edge_nodes(next, PART_INPUTS, PART_IMPLICIT_INPUTS);
        vec_each_pointer (input, &inputs) {
            bool alias =
                input->edge != NO_EDGE &&
                graph->edges.items[input->edge].rule->kind == EDGE_PHONY &&
                edge_nodes(&graph->edges.items[input->edge], PART_INPUTS, PART_INPUTS).count;
            if (!alias)
                strlist_add(&files, input->path);
            else if (!map_put(&expanded, input->path, input))
                vec_push(&pending, input->edge);
        }
    }
    vec_free(&pending);
    map_free(&expanded, NULL);
    return files;
}

StrList ninja_edge_sources(const NinjaGraph *graph, size_t edge) {
    StrList sources = {0};
    Nodes inputs = edge_nodes(&graph->edges.items[edge], PART_INPUTS, PART_ORDER_ONLY);
    vec_each_pointer (input, &inputs)
        if (input->edge == NO_EDGE)
            strlist_add(&sources, input->path);
    return sources;
}
