/* The commands that go on from an answer, for the result's "next". */
#pragma once

#include "bisect/git/changes.h"
#include "bisect/regression/hunt.h"

void next_inside_submodule(Hunt *hunt, const git_oid *bump, const Change *change, Finding *finding);
/* Under --first-parent, where the culprit is a merge. */
void next_inside_merge(Hunt *hunt, size_t culprit);
void next_find_fix(Hunt *hunt, const git_oid *from, const git_oid *to);
void next_any_failure(Hunt *hunt);
/* Offers the commits between two of the toolchains. Returns false unless both compilers name the
 * commit that they were built from. */
bool next_between_toolchains(Task *task, Hunt *hunt, size_t old, size_t new);
/* After --crossed: the suite's history with the new toolchain, or the toolchains. */
void next_in_suite(Hunt *hunt);
void next_in_compiler(Task *task, Hunt *hunt);
