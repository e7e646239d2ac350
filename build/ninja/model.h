/* What a NinjaGraph is made of, and what the files of this folder offer one another. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "build/ninja/graph.h"

typedef struct {
    size_t edge; /* the one that makes it, or NO_EDGE */
    char path[];
} Node;

typedef VEC(Node *) Nodes;

typedef struct {
    const char *name, *value;
} Binding;

typedef VEC(Binding) Bindings;

typedef struct {
    const char *name;
    EdgeKind kind;
    Bindings bindings; /* with their $ escapes */
} Rule;

typedef struct Scope {
    const struct Scope *parent;
    Map variables, rules;
} Scope;

/* The parts of a build statement, in the order in which they are written. */
typedef enum {
    PART_OUTPUTS,
    PART_IMPLICIT_OUTPUTS,
    PART_INPUTS,
    PART_IMPLICIT_INPUTS,
    PART_ORDER_ONLY,
    PART_VALIDATIONS,
    PART_COUNT,
} Part;

typedef struct {
    const Rule *rule;
    const Scope *scope;
    Bindings bindings;
    Nodes nodes;
    uint32_t ends[PART_COUNT];
    size_t pool;
    Edges makers, users;
    bool has_twin;
} Edge;

struct NinjaGraph {
    char *folder;
    Map strings, nodes_by_path;
    Map edges_by_command; /* by the command's hash */
    VEC(Edge) edges;
    VEC(Scope *) scopes;
    VEC(size_t) pool_depths; /* 0 for no limit */
};

/* Borrowed: the nodes from one part to another, both included. */
static inline Nodes edge_nodes(const Edge *edge, Part first, Part last) {
    uint32_t start = first ? edge->ends[first - 1] : 0;
    return (Nodes){.items = edge->nodes.items + start, .count = edge->ends[last] - start};
}

static inline Nodes edge_outputs(const Edge *edge) {
    return edge_nodes(edge, PART_OUTPUTS, PART_IMPLICIT_OUTPUTS);
}

/* nodes.c */
Node *ninja_node(NinjaGraph *graph, const char *path) NEVER_NULL;

/* walk.c */
void ninja_connect_edges(NinjaGraph *graph);

/* manifest.c */
bool ninja_read_manifest(NinjaGraph *graph, Error *error);

/* expand.c */
typedef void Resolver(void *context, const char *name, Text *into);
/* Appends `raw` with its escapes undone and its variables resolved. False for a bad escape. */
bool ninja_expand(const char *raw, Resolver *resolve, void *context, Text *into);
const char *ninja_bound(const Bindings *bindings, const char *name);
const char *ninja_scope_value(const Scope *scope, const char *name) NEVER_NULL;
/* With $in and $out quoted for sh. `overrides` may be NULL. */
char *ninja_edge_value(const Edge *edge, const char *name, const Bindings *overrides) NEVER_NULL;
/* With $in and $out as they are; NULL if it is empty. */
char *ninja_edge_path(const Edge *edge, const char *name);
void ninja_add_quoted(Text *text, const char *path);
