/* The commands that go on from an answer, for the result's "next". */
#pragma once

#include "bisect/git/changes.h"
#include "bisect/regression/hunt.h"

void next_inside_submodule(Trace *trace, const git_oid *bump, const Change *change, cJSON *finding);
/* Under --first-parent, where the culprit is a merge. */
void next_inside_merge(Trace *trace, size_t culprit);
void next_find_fix(Trace *trace, const git_oid *from, const git_oid *to);
void next_any_failure(Trace *trace);
/* Of two of the subject's prefixes; only where their compilers name their commits. */
bool next_between_toolchains(Task *task, Trace *trace, size_t old, size_t new);
/* After --crossed: the suite's history with the new toolchain, or the toolchains. */
void next_in_suite(Trace *trace);
void next_in_compiler(Task *task, Trace *trace);
