/* A simulated suite with planted faults, and a controller that runs a set search against it. */
#pragma once

#include "strategies/sets.h"

typedef enum { HINTS_NONE, HINTS_RIGHT, HINTS_PARTIAL, HINTS_WRONG } SetHints;

typedef struct {
    Bitset *units;  /* it shows when all of these are there, */
    Bitset *unless; /* and none of these */
    double rate;
    Outcome outcome; /* FAIL or UNKNOWN */
} PlantedSet;

typedef struct {
    size_t count;
    uint64_t random;
    Bitset *used;           /* by set_world_pick */
    VEC(PlantedSet) faults; /* each hides those after it */
    double *weights, limit; /* units fail when they weigh more than a limit above 0 */
    double unknown_share;   /* of all sets, which never get a verdict */
    bool own_signatures;
    SetHints hints;
    bool shuffled;     /* probes end one at a time in any order, not together in rounds */
    size_t stop_after; /* this many verdicts, if above 0 */
} SetWorld;

typedef struct {
    size_t ticket;
    Bitset *units;
    Outcome outcome;
} SeenProbe;

typedef struct {
    SetAnswer answer;
    VEC(SeenProbe) seen;
    size_t rounds, cancelled;
    double cost;
    bool finished;
} SetRun;

SetWorld set_world_new(size_t count, uint64_t seed);
void set_world_free(SetWorld *world);
size_t set_world_below(SetWorld *world, size_t limit);
/* Units that were not picked before. */
Bitset *set_world_pick(SetWorld *world, size_t size);
/* Takes ownership of `units`. The fault always fails; the pointer holds until the next is planted.
 */
PlantedSet *set_world_plant(SetWorld *world, Bitset *units);
/* Disjoint faults, of the sizes up to a 0. */
void set_world_scatter(SetWorld *world, const size_t *sizes);
/* One unit that fails with each of `spokes` others; returns it. */
size_t set_world_hub(SetWorld *world, size_t spokes);
/* Any `together` of `among` units fail. */
void set_world_limit(SetWorld *world, size_t together, size_t among);
/* So many units weigh 1 to 100 each, and the limit is a percentage of their sum. */
void set_world_weigh(SetWorld *world, size_t among, size_t percent);
/* Any `size` units, picked before or not; fewer if one is drawn twice. */
Bitset *set_world_draw(SetWorld *world, size_t size);
/* The verdict on these units if every flaky fault shows. */
Outcome set_world_truth(const SetWorld *world, const Bitset *units);

/* The problem's count is the world's. */
SetRun set_world_search(SetWorld *world, SetProblem problem);
void set_run_free(SetRun *run);
/* Frees both, and returns the count of probes. */
size_t set_run_end(SetRun *run, SetWorld *world);
/* Whether the answer's sets are exactly the planted ones. */
bool set_run_names_faults(const SetRun *run, const SetWorld *world);
/* Whether the rest can never fail. */
bool set_run_is_valid(const SetRun *run, const SetWorld *world);

typedef struct {
    size_t count;
    size_t sizes[10]; /* up to a 0 */
} SetShape;

/* The mix of faults on which probe counts are measured. */
extern const SetShape SET_MIX[10];
/* log2 of the number of ways to place the shape's faults: no search can take fewer probes. */
double set_shape_bits(const SetShape *shape);
