/* Who made a commit, and how it came in. */
#pragma once

#include "bisect/git/range.h"
#include "classify/finding.h"

/* Fills in everything except the list of files. */
Culprit *culprit_describe(const Repo *repo, const Range *range, size_t commit) NEVER_NULL;
/* The pull or merge request that a commit message names in the way that forges write it, or 0. */
long culprit_pull_request(const char *message);
