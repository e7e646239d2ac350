/* What earlier runs measured, kept among the journal's facts. */
#pragma once

#include "bisect/engine/run.h"
#include "build/suites/suite.h"

/* What a history knows of a category, which outlasts the state folder. */
typedef struct {
    double test_seconds;
    double shard_seconds; /* to build and run it, as all shards of a night reckon */
} KnownCost;

/* Tells each unit what it is expected to cost. */
void costs_tell_suite(const Run *run, Suite *suite);
void costs_learn_peak(Run *run, const Step *step);
void costs_learn_test(Run *run, const char *unit, double seconds);
/* Each is 0 when it is not known. */
uint64_t costs_peak(const Run *run, Stage stage, const char *target);
double costs_test(const Run *run, const char *unit);
