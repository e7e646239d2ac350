/* The state of a regression hunt, which `commits` and `toolchains` share. */
#pragma once

#include "bisect/regression/failure.h"
#include "bisect/regression/match.h"
#include "bisect/regression/renamed_categories.h"
#include "bisect/regression/suspects.h"
#include "bisect/regression/workspaces.h"
#include "strategies/history.h"

/* One probe that gave a verdict. The verdict's details are ProbeDetails. */
typedef struct {
    size_t candidate;  /* or NO_CANDIDATE */
    const char *stage; /* as results spell it */
    Verdict verdict;
    bool reused;         /* it came from the journal */
    bool finds_failures; /* it was made at the failing end, to find what to trace */
    bool withdrawn;      /* it no longer counts, since a clean probe contradicted one like it */
} Record;

typedef VEC(Record) RecordList;

/* A failure, and how far its search has got. */
typedef struct TrackedFailure {
    Failure failure;
    const struct TrackedFailure *first_alike; /* the first that has its signature; maybe itself */
    VEC(Outcome) outcomes;                    /* of each record, as the search was last told */
    /* Its number in the search. It is HISTORY_NONE while the same signature is still being traced
     * at another site. */
    size_t number;
    size_t slot;         /* of the workspace in which its reproducer runs */
    StrList depends;     /* the files behind it, relative to the repository */
    size_t weighed;      /* depends.count + 1 when the weights were last set; 0 before that */
    Ranking ranking;     /* of the commits that were left when the weights were first set */
    size_t suspect;      /* the culprit at another site, or NO_CANDIDATE */
    IndexList reworders; /* the commits that changed only its message */
    /* Commits on a branch that has the failure from before the old end, so that their verdicts say
     * nothing about the range. May be NULL. */
    Bitset *inherited;
    StrList evidence; /* sentences about probes beside the range */
} TrackedFailure;

typedef struct {
    Run *run;
    const HuntRequest *request;
    const RegressionSettings *settings;
    const Candidates *candidates;
    Workspaces workspaces;
    Match *match;
    Digest key; /* in the journal */
    RecordList records;
    VEC(TrackedFailure *) failures;
    HistorySearch *search;
    VEC(TrackedFailure *) numbered; /* by their number in the search */
    size_t slots;
    Map first_by_signature;
    CategorySources sources; /* at the failing end */
    bool flaky;      /* a pass may be luck: --flaky was given, or a failure was seen to be flaky */
    bool clean_only; /* a reused workspace has misled the search, so none is reused any more */
    bool restart;    /* the search has to begin again, with the records that still count */
    size_t rounds;   /* so far, over all restarts */
    Map compiler_ranges; /* from a guilty toolchain to the commits that it added, as A..B */
    Result *result;
} Hunt;

/* What the probe saw at the failure's site, or NULL if it did not try that site. */
const Observation *record_observation(const Record *record, const TrackedFailure *tracked);
/* CANCELLED if the probe did not try the failure's site. */
Outcome record_outcome(const Record *record, const TrackedFailure *tracked);
/* FAIL if any tracked failure shows, else UNKNOWN if any may be hidden by another. */
Outcome record_summary(const Hunt *hunt, const Record *record);
/* What has to be said beside the summary, or NULL. */
char *record_note(const Hunt *hunt, const Record *record);
/* Copies the verdict. The record stays where it is until the next is added. */
const Record *hunt_add_record(Hunt *hunt, size_t candidate, const char *stage,
                              const Verdict *verdict, bool reused);
/* Starts to track each new finding of a probe at the failing end. */
void hunt_track_failures(Hunt *hunt, const Record *record);
/* Whether an answer may rest on the record. It must have been made in a clean workspace, and by
 * this run, since what a probe reads may have changed after an earlier one. */
bool record_is_trusted(const Record *record);
/* Withdraws every record that is not trusted, and asks for a restart. */
void hunt_distrust(Hunt *hunt);
/* Goes over to the search for flaky failures, and asks for a restart. */
void hunt_turn_flaky(Hunt *hunt);
/* Drops the search and the tracked failures, and keeps the records. */
void hunt_forget_search(Hunt *hunt);
/* How many passes in a row make it as sure as --confidence asks that a failure is absent, if it
 * shows at this rate where it is present. */
size_t hunt_passes_needed(const Hunt *hunt, double rate);
/* The findings of these failures, for probe_targets. */
FindingRefs tracked_findings(TrackedFailure *const *failures, size_t count);
/* Runs one hunt. `compiler_ranges` is filled in for the caller, who frees its values. */
Result *hunt_run(Task *task, Run *run, const HuntRequest *request, Map *compiler_ranges);
