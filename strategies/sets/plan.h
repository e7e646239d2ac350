/* Decides what a set search probes next. set_plan chooses among the stages below, each of which
 * has a file of its own. A stage returns a step without units when it has nothing to ask. */
#pragma once

#include "strategies/sets/evidence.h"

/* Draws every conclusion that needs no probe, and returns the next probe. A step without units
 * means that the search is over. */
SetStep set_plan(Evidence *evidence);
/* The smallest failure that is being shrunk, or NULL. */
ProbedSet *set_current_failure(const Evidence *evidence);

/* A probe that may give a smaller failing set within `failure`. */
SetStep set_shrink(const Evidence *evidence, const ProbedSet *failure);
SetStep set_ddmin(const Evidence *evidence, const ProbedSet *failure);
/* The members of `failure` without which it is known to pass. */
Bitset *set_needed(const Evidence *evidence, const ProbedSet *failure);
/* A probe of the `guess` units within `whole`, and the `kept` ones, unless its verdict is known. */
SetStep set_guess(const Evidence *evidence, const Bitset *whole, const Bitset *kept,
                  const Bitset *guess);

/* A probe that helps to show that `failure` passes without any one member. */
SetStep set_prove(const Evidence *evidence, const ProbedSet *failure);
/* The members without which it is not yet shown to pass. */
Bitset *set_unproved(const Evidence *evidence, const ProbedSet *probed);
/* A rerun that would show whether `failure` only looks minimal because its fault is flaky. */
SetStep set_confirm(const Evidence *evidence, const ProbedSet *failure);
bool set_is_minimal(const Evidence *evidence, const ProbedSet *probed);
/* The chance that the set only looks minimal because of lucky passes. */
double set_minimal_risk(const Evidence *evidence, const ProbedSet *probed);

/* A probe that leads to a pass of the remainder, or to a failure within it. */
SetStep set_grow(Evidence *evidence);

/* The most units that are believed to pass together, or NULL. They hold the whole remainder,
 * unless the failing sets are too large. */
Bitset *set_best_pass(const Evidence *evidence);
/* A probe that adds excluded units to `passing`, until none can be added. */
SetStep set_put_back(const Evidence *evidence, const Bitset *passing);
/* Tries an excluded unit with the rest, if it may have failed alone only because it needs them. */
SetStep set_retry_with_rest(const Evidence *evidence, const Bitset *passing);
/* Whether each unit outside `passing` is known to break it. */
bool set_is_maximal(const Evidence *evidence, const Bitset *passing);
