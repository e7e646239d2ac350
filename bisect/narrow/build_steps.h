/* The compiles and links that lead from the suite's sources to a finding's target. */
#pragma once

#include "bisect/narrow/commands.h"
#include "bisect/narrow/narrowing.h"

typedef struct {
    char *output;      /* as the build spells it */
    Commands commands; /* they run in the build folder */
    char *source;      /* of a compile; else NULL */
    size_t depth;      /* the length of the longest chain of steps that it waits for */
} BuildStep;

typedef VEC(BuildStep) BuildSteps;

/* In order of depth, so the target's own step is the last. A link has only the objects that the
 * failure needs. There are none if the target's command cannot be taken apart. */
BuildSteps build_steps_for(const Narrowing *narrowing);
/* Whether one of them makes this absolute path. */
bool build_steps_make(const BuildSteps *steps, const char *build, const char *path);
/* The name by which programs ask for the shared library that it makes, or NULL. */
const char *build_step_soname(const BuildStep *step);
void build_steps_free(BuildSteps *steps);
