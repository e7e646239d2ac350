/* Where probes run. Each slot has a workspace: a checkout and a build folder that last, so that the
 * next probe there builds only what differs. */
#pragma once

#include "bisect/probe/probe.h"
#include "bisect/regression/script.h"
#include "bisect/regression/toolchain_cache.h"
#include "bisect/result/query.h"

typedef struct {
    Run *run;
    const Candidates *candidates;
    const SuiteSpec *spec; /* the user's */
    char *folder;
    Script command, recipe;
    ToolchainCache cache;
    StrList carried;          /* the files of both that are copied into each checkout */
    int64_t first_configured; /* when the user's build was made, as file_time gives it */
    /* From a checkout or a build folder to the only point that it has held since it was clean. */
    Map only_point;
    StrList uncloned; /* the submodules that stay empty */
    StrList notes;    /* for the result */
} Workspaces;

typedef struct {
    size_t slot;
    /* The failing end builds in a workspace that no other probe uses, where its reproducers stay
     * valid.
     */
    bool is_failing_end;
    const FindingRefs *sought; /* the findings that the probe looks for, or NULL for all */
    bool clean;                /* what probes of other points left there is removed first */
} Workspace;

/* A point, set up in a workspace. */
typedef struct {
    Suite *suite; /* NULL if it did not get that far */
    /* Says why there is no suite. It is FAIL with the findings of a configure, UNKNOWN or PASS with
     * a `note`, BROKEN or CANCELLED. */
    Verdict verdict;
    char *note;
    git_oid commit;
    StrList conflicts; /* of a revert */
    char *checkout;    /* where the commit's files are, or NULL */
    char *entry;       /* held in the cache, or NULL */
    /* A probe of another point may have left something that this one depends on, or only a part of
     * the suite was configured. */
    bool has_leftovers;
} Setup;

/* Returns false for bad input, and must be freed even then. */
bool workspaces_open(Workspaces *workspaces, Run *run, const Candidates *candidates,
                     const SuiteSpec *spec);
void workspaces_free(Workspaces *workspaces);

/* Checks out, builds the toolchain where it is not in the cache, and opens the suite. */
Setup workspaces_set_up(Task *task, Workspaces *workspaces, Workspace workspace,
                        const Point *point);
void setup_free(Workspaces *workspaces, Setup *setup);
/* Called before and after a command of the user's. If ctsbisect dies between the two calls, what
 * the command built in the checkout is thrown away. */
bool workspaces_mark_busy(const Workspaces *workspaces, const Setup *setup, bool busy);
/* Fills setup->checkout, and sets setup->commit to what was checked out, which for a revert is a
 * new commit. If that cannot be done, it returns false, and the setup's verdict and note say why.
 */
bool workspace_write_files(Workspaces *workspaces, const Point *point, bool clean, Setup *setup);
/* Checks the point out in a workspace, and builds nothing. */
bool workspaces_check_out(Workspaces *workspaces, Workspace workspace, const Point *point,
                          Setup *setup);
/* Makes the finding name the user's files, where it names their copies in the failing end's
 * checkout or in that of a slot. */
void workspaces_name_users_files(const Workspaces *workspaces, size_t slot, Finding *finding);
/* Keeps a commit's toolchain out of the reach of the cap, for the rest of the run. */
void workspaces_keep_toolchain(Workspaces *workspaces, const Point *point);
/* How many compilers can be built at once. */
static inline size_t workspaces_builders(const Workspaces *workspaces) {
    const RunSettings *settings = workspaces->run->settings;
    return settings->slurm && settings->workers ? settings->workers : 1;
}
