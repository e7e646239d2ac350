/* What one probe has found so far: the findings of each unit, and those that belong to none. */
#pragma once

#include "bisect/probe/probe.h"

typedef struct {
    Findings findings;
    double build_seconds, test_seconds;
    Finding *one_off_failure; /* a failure that was only seen beside other jobs, or NULL */
    UnitTests tests;
    bool finished;
    bool recalled;        /* from the journal */
    bool headers_unknown; /* as in its failed Step */
    /* Before any test had passed, it failed in a way that may have been the machine's fault. */
    bool provisional;
} UnitRecord;

typedef struct {
    Run *run;
    Suite *suite;
    const char *search; /* the journal's key for finished units, or NULL to keep them out of it */
    UnitRecord *units;  /* by index in a survey; NULL in other probes */
    Findings findings;  /* those of no unit */
    double seconds;
    bool cannot_tell;
} ProbeRecord;

static inline bool findings_failed_at_run(const Findings *findings) {
    return findings->count && findings_first(findings)->stage == STAGE_RUN;
}

/* Explains a failed step, and gives the findings to its unit. Returns the root cause, or NULL. */
Finding *record_failure(ProbeRecord *record, const Step *step);
/* Adds a case that did not pass to the step's unit, and returns it for the caller to fill in. */
CaseResult *record_case(ProbeRecord *record, const Step *step, const char *name,
                        CaseStatus status) NEVER_NULL;
/* Gives the unit a finding for exceeding --max-build-time or --max-test-time. */
Reaction record_too_slow(ProbeRecord *record, size_t unit, Stage stage, double limit);
/* Ends the probe as BROKEN, with this step's root cause as its only finding. */
Reaction record_broken(ProbeRecord *record, const Step *step, const char *reason);

/* Writes the unit to the journal. For an unfinished one, that takes back any earlier verdict. */
void record_save_unit(ProbeRecord *record, size_t unit);
/* Fills in those of `units` that an unfinished run had judged, with the same data. */
void record_recall_units(ProbeRecord *record, const Bitset *units);
void unit_record_clear(UnitRecord *unit);

/* The verdict takes ownership of the findings that belong to no unit. */
Verdict record_verdict(const Task *task, ProbeRecord *record);
void record_free(ProbeRecord *record);
