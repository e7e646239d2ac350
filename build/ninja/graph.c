/* Opens a build folder, and answers questions about its edges. */
#include <fcntl.h>
#include <unistd.h>

#include "base/bitset.h"
#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/ninja/model.h"

char *ninja_absolute(const NinjaGraph *graph, const char *path) {
    char *whole = path_join(graph->folder, path);
    path_normalise(whole);
    return whole;
}

static int log_version_of(const char *ninja_version) {
    if (strverscmp(ninja_version, "1.12") < 0)
        return 5;
    return strverscmp(ninja_version, "1.13") < 0 ? 6 : 7;
}

bool ninja_refresh(NinjaGraph *graph, Error *error) {
    return (!record_file_changed(&graph->log) || ninja_log_load(graph, error)) &&
           (!record_file_changed(&graph->deps) || ninja_deps_load(graph, error));
}

static bool load(NinjaGraph *graph, Error *error) {
    if (graph->folder_descriptor < 0)
        return fail_errno(error, "open", graph->folder);
    if (!ninja_read_manifest(graph, error))
        return false;
    char *logs = path_join(graph->folder, ninja_scope_value(graph->scopes.items[0], "builddir"));
    graph->log.path = path_join(logs, ".ninja_log");
    graph->deps.path = path_join(logs, ".ninja_deps");
    free(logs);
    return ninja_refresh(graph, error);
}

NinjaGraph *ninja_open(const char *folder, const char *version, Error *error) {
    NinjaGraph *graph = mem_alloc(1, sizeof *graph);
    graph->folder = *folder == '/' ? str_dup(folder) : path_absolute(folder);
    path_normalise(graph->folder);
    graph->log_version = log_version_of(version);
    graph->log = graph->deps = graph->sources = (RecordFile){.descriptor = -1};
    graph->folder_descriptor = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (load(graph, error))
        return graph;
    ninja_close(graph);
    return NULL;
}

static void free_rule(void *rule) {
    vec_free(&((Rule *)rule)->bindings);
    free(rule);
}

static void free_manifest(NinjaGraph *graph) {
    vec_each (edge, &graph->edges) {
        vec_free(&edge->bindings);
        vec_free(&edge->nodes);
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
    RecordFile *files[] = {&graph->log, &graph->deps, &graph->sources};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        record_file_close(files[i]);
        free(files[i]->path);
    }
    if (graph->folder_descriptor >= 0)
        close(graph->folder_descriptor);
    free_manifest(graph);
    map_free(&graph->nodes_by_path, free);
    vec_free(&graph->nodes);
    vec_free(&graph->nodes_by_deps_id);
    text_free(&graph->unsaved_sources);
    free(graph->warning);
    free(graph->folder);
    free(graph);
}

const char *ninja_warning(const NinjaGraph *graph) {
    return graph->warning;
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
    char *whole = ninja_absolute(graph, path);
    edge = maker_of(graph, *path == '/' ? path_below(whole, graph->folder) : whole);
    free(whole);
    return edge;
}

EdgeKind ninja_edge_kind(const NinjaGraph *graph, size_t edge) {
    return graph->edges.items[edge].rule->kind;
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

StrList ninja_edge_inputs(const NinjaGraph *graph, size_t edge) {
    return paths_of(edge_nodes(&graph->edges.items[edge], PART_INPUTS, PART_INPUTS));
}

StrList ninja_edge_prerequisites(const NinjaGraph *graph, size_t edge) {
    return paths_of(edge_nodes(&graph->edges.items[edge], PART_IMPLICIT_INPUTS, PART_ORDER_ONLY));
}

static void add_inputs(const NinjaGraph *graph, const Edge *edge, Nodes *nodes, StrList *files) {
    Nodes inputs = edge_nodes(edge, PART_INPUTS, PART_ORDER_ONLY);
    vec_each (input, &inputs)
        vec_push(nodes, *input);
    ninja_deps_of(graph, edge->nodes.items[0], nodes);
    /* A failed compile has no record, but may have left its depfile. */
    StrList listed = {0};
    ninja_read_depfile(graph, edge, &listed);
    vec_each (path, &listed) {
        Node *node = map_get(&graph->nodes_by_path, *path);
        if (node)
            vec_push(nodes, node);
        else
            strlist_take(files, ninja_absolute(graph, *path));
    }
    strlist_free(&listed);
}

/* CMake lists its own inputs as the outputs of a phony edge, so that they may go missing. */
static bool is_source(const NinjaGraph *graph, const Node *node) {
    if (node->edge == NO_EDGE)
        return true;
    const Edge *edge = &graph->edges.items[node->edge];
    return edge->rule->kind == EDGE_PHONY && edge->nodes.count == edge_outputs(edge).count &&
           faccessat(graph->folder_descriptor, node->path, F_OK, 0) == 0;
}

StrList ninja_edge_dependencies(const NinjaGraph *graph, size_t edge) {
    StrList files = {0};
    Bitset *seen = bitset_new(graph->nodes.count);
    Nodes pending = {0};
    add_inputs(graph, &graph->edges.items[edge], &pending, &files);
    while (pending.count) {
        const Node *node = pending.items[--pending.count];
        if (bitset_has(seen, node->index))
            continue;
        bitset_add(seen, node->index);
        if (!is_source(graph, node))
            add_inputs(graph, &graph->edges.items[node->edge], &pending, &files);
        else if (!str_equal(node->path, "."))
            strlist_take(&files, ninja_absolute(graph, node->path));
    }
    vec_free(&pending);
    free(seen);
    strlist_sort(&files);
    return files;
}

bool ninja_edges_alike(const NinjaGraph *graph, size_t edge, size_t other) {
    const Edge *one = &graph->edges.items[edge], *two = &graph->edges.items[other];
    return one->rule == two->rule &&
           str_equal(ninja_bound(&one->bindings, "FLAGS"), ninja_bound(&two->bindings, "FLAGS"));
}

double ninja_edge_seconds(const NinjaGraph *graph, size_t edge) {
    return graph->edges.items[edge].nodes.items[0]->log.milliseconds / 1000.0;
}

NinjaCommand ninja_command(const NinjaGraph *graph, size_t edge) {
    const Edge *own = &graph->edges.items[edge];
    NinjaCommand command = {.text = ninja_edge_value(own, "command", NULL),
                            .response_file = ninja_edge_path(own, "rspfile")};
    if (command.response_file)
        command.response = ninja_edge_value(own, "rspfile_content", NULL);
    return command;
}

void ninja_command_free(NinjaCommand *command) {
    free(command->text);
    free(command->response_file);
    free(command->response);
    *command = (NinjaCommand){0};
}
