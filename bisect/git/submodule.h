/* The submodules of the user's repository. */
#pragma once

#include "bisect/git/repo.h"
#include "classify/finding.h"

/* The user's clone of a submodule that has this commit, wherever git keeps it; else any clone at
 * that path; else NULL. */
Repo *submodule_open(const Repo *repo, const char *path, const git_oid *pin);
bool submodule_is_at(const Repo *repo, const git_oid *commit, const char *path);

/* A submodule that the user has not cloned is empty in every probe. That does no harm if nothing
 * needs it, but otherwise the failure is no commit's fault. This refuses, with the command that
 * clones it, if one of `uncloned` may be the cause: the failure names it or lacks a file, or the
 * culprit adds or moves it. `culprit` may be NULL. */
bool submodule_check_unneeded(const Repo *repo, const StrList *uncloned, const Finding *finding,
                              const git_oid *culprit, Error *error);
