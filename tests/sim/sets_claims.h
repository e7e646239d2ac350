/* Asserts that a set search claimed only what its probes showed. */
#pragma once

#include "tests/sim/sets_world.h"

/* Holds for any faults: the search ended, and each set and the rest were seen as the answer says.
 */
void assert_claims_were_seen(const SetRun *run, const SetProblem *problem);
/* Holds in a monotone suite: the sets are minimal, and nothing can be put back. */
void assert_claims_are_true(const SetRun *run, const SetWorld *world);
/* Searches, asserts both and that the list is verified, and returns the run. */
SetRun set_world_solve(SetWorld *world, SetProblem problem);
