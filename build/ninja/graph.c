/* Opens a build folder, and answers questions about its edges. */
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "build/ninja/model.h"

typedef struct {
    char text[17];
} CommandKey;

static CommandKey key_of(const char *command) {
    CommandKey key;
    snprintf(key.text, sizeof key.text, "%" PRIx64, hash_text(command));
    return key;
}

static void index_commands(NinjaGraph *graph) {
    vec_each (edge, &graph->edges) {
        if (edge->rule->kind == EDGE_PHONY)
            continue;
        char *command = ninja_edge_value(edge, "command", NULL);
        CommandKey key = key_of(command);
        Edge *first = map_get(&graph->edges_by_command, key.text);
        if (first)
            first->has_twin = edge->has_twin = true;
        else
            map_put(&graph->edges_by_command, key.text, edge);
        free(command);
    }
}

NinjaGraph *ninja_open(const char *folder, Error *error) {
    NinjaGraph *graph = mem_alloc(1, sizeof *graph);
    graph->folder = *folder == '/' ? str_dup(folder) : path_absolute(folder);
    path_normalise(graph->folder);
    if (!ninja_read_manifest(graph, error)) {
        ninja_close(graph);
        return NULL;
    }
    ninja_connect_edges(graph);
    index_commands(graph);
    return graph;
}

static void free_rule(void *rule) {
    vec_free(&((Rule *)rule)->bindings);
    free(rule);
}

static void free_manifest(NinjaGraph *graph) {
    vec_each (edge, &graph->edges) {
        vec_free(&edge->bindings);
        vec_free(&edge->nodes);
        vec_free(&edge->makers);
        vec_free(&edge->users);
    }
    vec_each (scope, &graph->scopes) {
        map_free(&(*scope)->variables, NULL);
        map_free(&(*scope)->rules, free_rule);
        free(*scope);
    }
    vec_free(&graph->edges);
    vec_free(&graph->scopes);
    vec_free(&graph->pool_depths);
    map_free(&graph->strings, free);
}

void ninja_close(NinjaGraph *graph) {
    if (!graph)
        return;
    free_manifest(graph);
    map_free(&graph->nodes_by_path, free);
    map_free(&graph->edges_by_command, NULL);
    free(graph->folder);
    free(graph);
}

size_t ninja_edge_count(const NinjaGraph *graph) {
    return graph->edges.count;
}

static size_t maker_of(const NinjaGraph *graph, const char *path) {
    const Node *node = path ? map_get(&graph->nodes_by_path, path) : NULL;
    return node ? node->edge : NO_EDGE;
}

size_t ninja_edge_making(const NinjaGraph *graph, const char *path) {
    size_t edge = maker_of(graph, path);
    if (edge != NO_EDGE)
        return edge;
    char *whole = path_join(graph->folder, path);
    path_normalise(whole);
    edge = maker_of(graph, path_below(whole, graph->folder));
    edge = edge == NO_EDGE ? maker_of(graph, whole) : edge;
    free(whole);
    return edge;
}

size_t ninja_edge_running(const NinjaGraph *graph, const char *command) {
    const Edge *edge = map_get(&graph->edges_by_command, key_of(command).text);
    return edge ? (size_t)(edge - graph->edges.items) : NO_EDGE;
}

bool ninja_edge_has_twin(const NinjaGraph *graph, size_t edge) {
    return graph->edges.items[edge].has_twin;
}

EdgeKind ninja_edge_kind(const NinjaGraph *graph, size_t edge) {
    return graph->edges.items[edge].rule->kind;
}

const char *ninja_edge_rule(const NinjaGraph *graph, size_t edge) {
    return graph->edges.items[edge].rule->name;
}

char *ninja_edge_variable(const NinjaGraph *graph, size_t edge, const char *name) {
    return ninja_edge_path(&graph->edges.items[edge], name);
}

size_t ninja_edge_pool(const NinjaGraph *graph, size_t edge) {
    return graph->edges.items[edge].pool;
}

size_t ninja_pool_depth(const NinjaGraph *graph, size_t pool) {
    return graph->pool_depths.items[pool];
}

size_t ninja_pool_count(const NinjaGraph *graph) {
    return graph->pool_depths.count;
}

const char *ninja_edge_output(const NinjaGraph *graph, size_t edge) {
    return graph->edges.items[edge].nodes.items[0]->path;
}

const char *ninja_edge_source(const NinjaGraph *graph, size_t edge) {
    Nodes inputs = edge_nodes(&graph->edges.items[edge], PART_INPUTS, PART_INPUTS);
    return inputs.count ? inputs.items[0]->path : NULL;
}

static StrList paths_of(Nodes nodes) {
    StrList paths = {0};
    vec_each (node, &nodes)
        strlist_add(&paths, (*node)->path);
    return paths;
}

StrList ninja_edge_outputs(const NinjaGraph *graph, size_t edge) {
    return paths_of(edge_outputs(&graph->edges.items[edge]));
}

StrList ninja_edge_inputs(const NinjaGraph *graph, size_t edge) {
    return paths_of(edge_nodes(&graph->edges.items[edge], PART_INPUTS, PART_INPUTS));
}

StrList ninja_edge_prerequisites(const NinjaGraph *graph, size_t edge) {
    return paths_of(edge_nodes(&graph->edges.items[edge], PART_IMPLICIT_INPUTS, PART_ORDER_ONLY));
}

bool ninja_edges_alike(const NinjaGraph *graph, size_t edge, size_t other) {
    const Edge *one = &graph->edges.items[edge], *two = &graph->edges.items[other];
    return one->rule == two->rule &&
           str_equal(ninja_bound(&one->bindings, "FLAGS"), ninja_bound(&two->bindings, "FLAGS"));
}

NinjaCommand ninja_command(const NinjaGraph *graph, size_t edge) {
    const Edge *own = &graph->edges.items[edge];
    NinjaCommand command = {.text = ninja_edge_value(own, "command", NULL),
                            .response_file = ninja_edge_path(own, "rspfile")};
    if (command.response_file)
        command.response = ninja_edge_value(own, "rspfile_content", NULL);
    return command;
}

char *ninja_command_script(const NinjaCommand *command) {
    Text script = {0};
    if (command->response_file) {
        text_add(&script, "printf %s ");
        text_add_shell_word(&script, command->response);
        text_add(&script, " > ");
        text_add_shell_word(&script, command->response_file);
        text_add(&script, "\n");
    }
    text_add(&script, command->text);
    return text_take(&script);
}

void ninja_command_free(NinjaCommand *command) {
    free(command->text);
    free(command->response_file);
    free(command->response);
    *command = (NinjaCommand){0};
}
