/* Follows a line of a file from one version of it to another. */
#pragma once

#include "bisect/git/repo.h"

typedef struct {
    long old_start, old_lines, new_start, new_lines;
} Hunk;

typedef VEC(Hunk) Hunks;

/* Takes the ids of two files' contents, of which either may be zero. There are no hunks between
 * files that cannot be read. */
Hunks hunks_between(const Repo *repo, const git_oid *old, const git_oid *new);
/* Where a line of the new version is in the old one, or where it was put in. */
long hunks_old_line(const Hunks *hunks, long new_line);
/* Whether `git diff` would show this line of the new version, changed or beside a change. */
bool hunks_show(const Hunks *hunks, long new_line);
