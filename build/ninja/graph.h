/* The manifest of a ninja build, read for who owns what and for the commands. Whether an edge has
 * to run is for ninja to say. Paths are as the manifest spells them, so most are relative to the
 * build folder. */
#pragma once

#include <stdint.h>

#include "base/bitset.h"
#include "base/error.h"
#include "base/strlist.h"

typedef struct NinjaGraph NinjaGraph;
typedef VEC(size_t) Edges;

#define NO_EDGE SIZE_MAX

NinjaGraph *ninja_open(const char *folder, Error *error);
void ninja_close(NinjaGraph *graph);

size_t ninja_edge_count(const NinjaGraph *graph);
/* Takes a path that is relative to the folder, or absolute. */
size_t ninja_edge_making(const NinjaGraph *graph, const char *path);
/* The first edge with this command, or NO_EDGE. */
size_t ninja_edge_running(const NinjaGraph *graph, const char *command);
/* Whether another edge has the very same command. */
bool ninja_edge_has_twin(const NinjaGraph *graph, size_t edge);

/* Told by the names that CMake gives its rules. Archiving counts as linking. */
typedef enum { EDGE_PHONY, EDGE_COMPILE, EDGE_LINK, EDGE_OTHER } EdgeKind;

EdgeKind ninja_edge_kind(const NinjaGraph *graph, size_t edge);
const char *ninja_edge_rule(const NinjaGraph *graph, size_t edge);
/* A variable as the edge sees it, or NULL if it is empty. The caller frees it. */
char *ninja_edge_variable(const NinjaGraph *graph, size_t edge, const char *name);
/* The number of its pool, and how many edges of that pool may run at once; 0 for any number. */
size_t ninja_edge_pool(const NinjaGraph *graph, size_t edge);
size_t ninja_pool_depth(const NinjaGraph *graph, size_t pool);
size_t ninja_pool_count(const NinjaGraph *graph);

/* The first output, and the first explicit input or NULL. */
const char *ninja_edge_output(const NinjaGraph *graph, size_t edge);
const char *ninja_edge_source(const NinjaGraph *graph, size_t edge);
StrList ninja_edge_outputs(const NinjaGraph *graph, size_t edge);
/* The explicit inputs: the objects of a link. */
StrList ninja_edge_inputs(const NinjaGraph *graph, size_t edge);
/* The implicit and order-only ones: the libraries of a link. */
StrList ninja_edge_prerequisites(const NinjaGraph *graph, size_t edge);
/* The explicit and implicit inputs, with each phony one replaced by those that it stands for. */
StrList ninja_edge_files_read(const NinjaGraph *graph, size_t edge);
/* The inputs that no edge makes. */
StrList ninja_edge_sources(const NinjaGraph *graph, size_t edge);
/* Whether two edges run the same tools with the same flags, macros and search paths aside. */
bool ninja_edges_alike(const NinjaGraph *graph, size_t edge, size_t other);

/* The edges that make this one's inputs. */
const Edges *ninja_edge_makers(const NinjaGraph *graph, size_t edge);
/* These edges with all that they wait for, and with all that wait for them. Freed with free(). */
Bitset *ninja_edges_before(const NinjaGraph *graph, const Edges *edges) NEVER_NULL;
Bitset *ninja_edges_after(const NinjaGraph *graph, const Edges *edges) NEVER_NULL;

typedef struct {
    char *text;                     /* for sh, in the build folder */
    char *response_file, *response; /* NULL without one */
} NinjaCommand;

NinjaCommand ninja_command(const NinjaGraph *graph, size_t edge);
/* The same link over other objects. Its program is `output`; its response file and whatever else
 * it writes go beside that, and its pre-link and post-build steps are left out. It still finds its
 * shared libraries where the build's own program would. */
NinjaCommand ninja_relink_command(const NinjaGraph *graph, size_t edge, const StrList *objects,
                                  const char *output);
/* The sh commands that run it by hand, response file and all. */
char *ninja_command_script(const NinjaCommand *command) NEVER_NULL;
void ninja_command_free(NinjaCommand *command);
