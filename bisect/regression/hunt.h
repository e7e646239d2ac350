/* A regression hunt: what `commits` and `toolchains` share. */
#pragma once

#include "bisect/regression/failure.h"
#include "bisect/regression/match.h"
#include "bisect/regression/workspaces.h"
#include "strategies/history.h"

/* One probe that gave a verdict. Its details hold "at", the name of what was tried; "slot"; a
 * "note"; and either "all", a sighting that goes for every site, or "sites", one for each. */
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
    size_t number;   /* in the search; HISTORY_NONE while another site speaks for its signature */
    size_t slot;     /* where its reproducer runs */
    StrList depends; /* relative to the repository */
    size_t weighed;  /* how many of them the weights know of, plus one; 0 before any were set */
    size_t suspect;  /* the culprit at another site, or NO_CANDIDATE */
    IndexList reworders;
    Bitset *inherited; /* commits that owe their verdict to one before the old end; or NULL */
    StrList evidence;  /* from probes beside the range */
} Lead;

typedef struct {
    Run *run;
    const Options *options;
    const Subject *subject;
    Lanes lanes;
    Match *match;
    Digest key; /* in the journal */
    RecordList records;
    VEC(Lead *) leads;
    HistorySearch *search;
    VEC(Lead *) numbered; /* by their number in the search */
    size_t slots;
    cJSON *result;
} Trace;

/* Runs the whole command, and returns its exit status. */
int trace_command(const Options *options, Error *error);

/* What the record saw at the lead's site, or NULL if it did not look there. */
const cJSON *record_sighting(const Record *record, const Lead *lead);
/* CANCELLED if it did not look there. */
Outcome record_outcome(const Record *record, const Lead *lead);
/* Over all leads: FAIL if one shows, else UNKNOWN if one is hidden. */
Outcome record_summary(const Trace *trace, const Record *record);
/* Copies the verdict. The record stays where it is until the next is added. */
const Record *trace_add_record(Trace *trace, size_t candidate, const char *stage,
                               const Verdict *verdict, bool reused);
/* Adds a lead for each finding of a record at the failing end that has none yet. */
void trace_adopt(Trace *trace, const Record *record);
/* The first lead with this one's signature. */
const Lead *trace_first_alike(const Trace *trace, const Lead *lead);
void lead_free(Lead *lead);
