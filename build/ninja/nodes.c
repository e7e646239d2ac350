/* The files of a build, each known by one node. */
#include "build/ninja/model.h"

Node *ninja_node(NinjaGraph *graph, const char *path) {
    Node *node = map_get(&graph->nodes_by_path, path);
    if (node)
        return node;
    size_t size = strlen(path) + 1;
    node = mem_alloc(1, sizeof *node + size);
    node->edge = NO_EDGE;
    memcpy(node->path, path, size);
    map_put(&graph->nodes_by_path, path, node);
    return node;
}
