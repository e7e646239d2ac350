/* What one probe of a regression hunt saw. A site is a place where a failure shows: a target, a
 * set of categories, or the whole --command. */
#pragma once

#include "bisect/engine/verdict.h"
#include "bisect/result/query.h"

/* What was seen at one site. */
typedef struct {
    char *site;
    Outcome outcome;
    Findings findings;
    bool absent;     /* the site does not exist at this commit */
    bool renamed;    /* it exists under another name */
    StrList depends; /* the files behind it, relative to the repository */
} Observation;

/* The details of a probe's verdict, which the journal keeps. */
typedef struct {
    char *at; /* the name of the commit or toolchain */
    size_t slot;
    char *note;            /* why the probe could not tell */
    StrList notes;         /* for the result */
    bool conflicts;        /* a revert did not apply */
    bool from_last_result; /* only the failures of the last `categories` result were tried */
    bool clean;            /* its workspace held nothing from a probe of another point */
    char *check;           /* the name of the point, for a probe beside the range */
    Observation *all;      /* holds for every site; if it is NULL, each has its own */
    VEC(Observation *) sites;
} ProbeDetails;

extern const StructType OBSERVATION_TYPE, PROBE_DETAILS_TYPE;

/* A verdict with empty ProbeDetails. */
Verdict hunt_verdict(Outcome outcome);

static inline ProbeDetails *details_of(const Verdict *verdict) {
    return verdict->details;
}

/* The site's own observation, or NULL. */
Observation *details_at_site(const ProbeDetails *details, const char *site);

/* The findings of all sites. */
FindingRefs details_findings(const ProbeDetails *details);
