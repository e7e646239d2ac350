/* Finds the commits that are ancestors of the bad commit but not of the good one. libgit2 has a
 * walk of its own, but it gives no parents, so each commit would be read twice, and in version 1.5
 * it silently finds nothing in a shallow clone. */
#pragma once

#include <stdint.h>

#include "base/vec.h"
#include "bisect/git/repo.h"

typedef struct {
    git_oid id;
    uint32_t parents_at, parent_count; /* in the walk's `parents` */
    int64_t time;
    bool hidden;  /* an ancestor of the good commit, or that commit */
    bool missing; /* beyond the edge of a shallow clone */
    bool queued, read;
} WalkNode;

typedef VEC(uint32_t) NodeList;

typedef struct {
    VEC(WalkNode) nodes; /* the good commit first */
    NodeList parents;
    uint32_t bad;
} Walk;

/* Refuses more than `limit` commits. */
bool walk_run(Walk *walk, const Repo *repo, const git_oid *good, const git_oid *bad, size_t limit,
              Error *error);
void walk_free(Walk *walk);
