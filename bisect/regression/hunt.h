/* The state of a regression hunt, which `commits` and `toolchains` share. */
#pragma once

#include "bisect/regression/failure.h"
#include "bisect/regression/match.h"
#include "bisect/regression/workspaces.h"
#include "strategies/history.h"

/* One probe that gave a verdict. The verdict's details are ProbeDetails. */
typedef struct {
    size_t candidate;  /* or NO_CANDIDATE */
    const char *stage; /* as results spell it */
    Verdict verdict;
    bool reused;
} Record;

typedef VEC(Record) RecordList;

/* A failure, and how far its search has got. */
typedef struct {
    Failure failure;
    /* Its number in the search. It is HISTORY_NONE while the same signature is still being traced
     * at another site. */
    size_t number;
    size_t slot;         /* of the workspace in which its reproducer runs */
    StrList depends;     /* the files behind it, relative to the repository */
    size_t weighed;      /* depends.count + 1 when the weights were last set; 0 before that */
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
    Result *result;
} Hunt;

/* What the probe saw at the failure's site, or NULL if it did not try that site. */
const Observation *record_observation(const Record *record, const TrackedFailure *tracked);
/* CANCELLED if the probe did not try the failure's site. */
Outcome record_outcome(const Record *record, const TrackedFailure *tracked);
/* FAIL if any tracked failure shows, else UNKNOWN if any may be hidden by another. */
Outcome record_summary(const Hunt *hunt, const Record *record);
/* Copies the verdict. The record stays where it is until the next is added. */
const Record *hunt_add_record(Hunt *hunt, size_t candidate, const char *stage,
                              const Verdict *verdict, bool reused);
/* Starts to track each new finding of a probe at the failing end. */
void hunt_track_failures(Hunt *hunt, const Record *record);
/* The first tracked failure that has this one's signature. */
const TrackedFailure *hunt_first_alike(const Hunt *hunt, const TrackedFailure *tracked);
/* The findings of these failures, for probe_targets. */
FindingRefs tracked_findings(TrackedFailure *const *failures, size_t count);
void tracked_failure_free(TrackedFailure *tracked);
