/* What build.c, build_steps.c and build_rounds.c share. */
#pragma once

#include "build/suites/cmake/build.h"
#include "build/suites/cmake/demand.h"

/* ninja is started several times, with other goals, because it shows us only its next few commands.
 * That puts first what tells the most for its cost. A round with nothing to do is left out. */
typedef enum {
    ROUND_GENERATORS, /* that may change the inputs of steps which are current so far */
    ROUND_HURRIED,    /* the objects of the categories that are likely to fail */
    ROUND_FIRST,      /* one object of each category */
    ROUND_OWN,        /* their other objects, until one of them is ready to be linked */
    ROUND_ALL,
} Round;

typedef enum { EDGE_UNTRIED, EDGE_RUNNING, EDGE_PASSED, EDGE_FAILED } EdgeProgress;

typedef struct {
    EdgeProgress progress;
    Standing standing;
    bool due;     /* it is expected to run, and counts among the steps that are left */
    bool awaited; /* it is a goal of this round, and has not started */
    bool reached;
} EdgeState;

typedef struct {
    size_t due_objects;
    bool wanted, failed, dropped;
} GroupState;

/* A command that ninja has asked for. */
typedef struct {
    Build *build;
    unsigned request; /* 0 when no ninja is waiting for it */
    size_t edge;      /* NO_EDGE for one that we cannot find in the manifest */
    char *command;
    Task *task;
    bool passed;
} Command;

typedef VEC(Command *) Commands;

struct Build {
    const Probing *probing;
    CmakeSuite *model;
    const Goals *goals;
    const Bitset *hurried;
    BuildListener listener;
    Task *task;
    Demand *demand;
    Bitset *needed;
    EdgeState *edges;
    GroupState *groups; /* by unit; only a program's first unit names a group */
    Bitset *units;      /* those that have goals, and were not dropped */
    size_t group_count, steps_left, awaited;
    size_t linkable_groups; /* those that have all their objects, and none that failed */
    Commands waiting, running;
    NinjaRun *ninja;
    bool generated; /* a step may have written more than its outputs since the last review */
    bool stopped;
};

/* The group whose own object the edge makes, or NO_UNIT. */
static inline size_t build_object_group(const Build *build, size_t edge) {
    bool own = ninja_edge_kind(build->model->tree.graph, edge) == EDGE_COMPILE &&
               build->model->owners[edge] != NO_UNIT;
    return own ? demand_group(build->demand, edge) : NO_UNIT;
}

/* build_steps.c */
/* Answers the request at once where it can, and otherwise queues it. */
void build_take_request(Build *build, const NinjaRequest *request);
void build_start_commands(Build *build);
void build_finish_command(Build *build, Command *command);
/* Takes the edge out of the counts of what is still to come. */
void build_settle_edge(Build *build, size_t edge);

/* build_rounds.c */
/* The first source of the edge that does not exist, or NULL. The caller frees it. */
char *build_missing_source(const Build *build, size_t edge);
/* None if the round has nothing to do. */
NinjaGoals build_round_goals(Build *build, Round round);
/* Whether the next round can take over. The steps that are running then outlive their ninja. */
bool build_round_is_over(const Build *build, Round round);
