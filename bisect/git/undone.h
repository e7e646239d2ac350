/* Whether a commit's change is still there in a descendant. */
#pragma once

#include "bisect/git/repo.h"

/* True if the change has been taken back in at least one file: `later` has none of the lines that
 * `commit` added to it or, where `commit` only removed lines, has all of those again. */
bool change_is_undone(const Repo *repo, const git_oid *commit, const git_oid *later);
