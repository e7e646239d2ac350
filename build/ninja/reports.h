/* What ninja knows of a build that it made without us. */
#pragma once

#include "base/bitset.h"
#include "build/ninja/graph.h"
#include "build/ninja/hook.h"

/* The edges that ninja would not run for its default targets, by its dry run. None if it cannot
 * say. */
Bitset *ninja_clean_edges(Task *task, const Ninja *ninja, const NinjaGraph *graph) NEVER_NULL;

typedef void HeaderReader(void *self, size_t edge, const StrList *headers);

/* Calls `read` for each of these edges for which ninja has a valid list of the files that its
 * depfile named. */
void ninja_read_headers(Task *task, const Ninja *ninja, const NinjaGraph *graph,
                        const Bitset *edges, HeaderReader *read, void *self);

/* For each edge, the seconds that it took by ninja's log, or 0. The caller frees them. */
double *ninja_logged_seconds(const NinjaGraph *graph, const char *folder) NEVER_NULL;
