/* Follows a line of a file from one version of it to another. */
#pragma once

#include "bisect/git/repo.h"

typedef struct {
    long old_start, old_lines, new_start, new_lines;
    /* It only inserts lines, and they begin a function. So it is no edit of the one beside it. */
    bool adds_function;
    bool has_text; /* one of its lines so far was not blank */
} Hunk;

typedef VEC(Hunk) Hunks;

/* These two follow a diff that has no context, as libgit2's callbacks are told of it. */
Hunk hunk_begin(const git_diff_hunk *header);
void hunk_add_line(Hunk *hunk, const git_diff_line *line);

/* Takes the ids of two files' contents, of which either may be zero. There are no hunks between
 * files that cannot be read. */
Hunks hunks_between(const Repo *repo, const git_oid *old, const git_oid *new);
/* Where a line of the new version is in the old one, or where it was put in. */
long hunks_old_line(const Hunks *hunks, long new_line);
/* Whether `git diff` would show this line of the new version, changed or beside a change
 * that is not just a new function. */
bool hunks_show(const Hunks *hunks, long new_line);
