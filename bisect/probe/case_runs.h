/* Runs a unit's test program case by case, so that one bad case costs one case. */
#pragma once

#include "bisect/probe/reruns.h"
#include "build/frameworks/case_program.h"

/* `step` says which program it is, and is left `failed` or `skipped` as it turned out. */
Reaction case_runs_judge(Task *task, Reruns *reruns, CaseProgram *program, Step *step);
