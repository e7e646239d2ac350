/* Where probes run. Each slot has a lane: a checkout and a build folder that last, so that the next
 * probe there builds only what differs. */
#pragma once

#include "bisect/probe/probe.h"
#include "bisect/regression/script.h"
#include "bisect/regression/toolchain_cache.h"

typedef struct {
    Run *run;
    const Subject *subject;
    const SuiteSpec *spec; /* the user's */
    char *folder;
    Script command, recipe;
    ToolchainCache cache;
    StrList notes; /* what the user should hear of */
} Lanes;

typedef struct {
    size_t slot;
    /* The failing end builds in a lane that no other probe uses, where its reproducers stay valid.
     */
    bool home;
    const cJSON *sought; /* the findings that the probe looks for, or NULL for all */
} Lane;

/* A point, set up in a lane. */
typedef struct {
    Suite *suite; /* NULL if it did not get that far, and then */
    /* FAIL with the findings of a configure; UNKNOWN or PASS with a `note`; BROKEN or CANCELLED. */
    Verdict verdict;
    char *note;
    git_oid commit;
    StrList conflicts; /* of a revert */
    char *checkout;    /* where the commit's files are, or NULL */
    char *entry;       /* held in the cache, or NULL */
} Setup;

/* False for bad input; free them anyway. */
bool lanes_open(Lanes *lanes, Run *run, const Subject *subject, const SuiteSpec *spec);
void lanes_free(Lanes *lanes);

/* Checks out, builds the toolchain where it is not in the cache, and opens the suite. */
Setup lanes_set_up(Task *task, Lanes *lanes, Lane lane, const Point *point);
void setup_free(Lanes *lanes, Setup *setup);
/* Around a command of the user's. If we die between the two, what it built there is thrown away. */
bool lanes_mark_busy(const Lanes *lanes, const Setup *setup, bool busy);
/* Only checks out. */
bool lanes_park(Lanes *lanes, Lane lane, const Point *point);
/* Keeps a commit's toolchain out of the reach of the cap, for the rest of the run. */
void lanes_keep_toolchain(Lanes *lanes, const Point *point);
/* How many compilers can be built at once. */
size_t lanes_builders(const Lanes *lanes);
