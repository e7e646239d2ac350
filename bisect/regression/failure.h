/* One failure at one site, and whether an observation shows it. Nothing here does I/O. */
#pragma once

#include "base/map.h"
#include "bisect/regression/observation.h"

/* How to decide that a finding is the failure. */
typedef enum {
    SAME_BY_SIGNATURE,
    SAME_BY_MATCH, /* --match fits the finding */
    SAME_ALWAYS,   /* --any-failure */
} Sameness;

typedef struct {
    Finding *finding; /* as seen at the failing end */
    char *site;
    Sameness sameness;
    /* The signatures that count as this failure: its own, then those that it had before a commit
     * reworded its message. */
    StrList wordings;
    /* Other signatures that were seen in the same probe. They evidently do not hide this one, so a
     * probe that shows only them is a pass. */
    Map seen_beside;
} Failure;

/* The name of the finding's site. One build or run of a site shows all of its findings. */
char *finding_site(const Finding *finding) NEVER_NULL;

Failure failure_new(const Finding *finding, Sameness sameness);
void failure_free(Failure *failure);
/* PASS, FAIL or UNKNOWN. In these three, the observation may be NULL. */
Outcome failure_judge(const Failure *failure, const Observation *observation);
/* Adds to `seen_beside`. Returns true if it grew, since earlier judgements may then change. */
bool failure_note_others(Failure *failure, const Observation *observation);
/* A finding that is the same diagnostic as this failure, in other words. NULL if there is none. */
const Finding *failure_rewording(const Failure *failure, const Observation *observation);

/* Whether the probe showed the failure, and ran the test again without showing it. */
bool failure_is_flaky(const Failure *failure, const Observation *observation);
