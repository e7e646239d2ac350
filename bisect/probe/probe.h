/* Probes of a suite, judged: each failing step is classified, retried where the machine may be at
 * fault, and given a log and a reproducer. A BROKEN verdict has set run->error, and carries the
 * findings that say why. */
#pragma once

#include "bisect/engine/run.h"
#include "bisect/engine/verdict.h"
#include "bisect/probe/settings.h"
#include "bisect/probe/unit_tests.h"
#include "build/suites/step.h"
#include "build/suites/suite.h"

/* The suite that the options name, with its work folder. False for bad input. */
bool probe_spec(const Run *run, const SuiteSettings *settings, SuiteSpec *spec);

/* Configures and lists the suite. NULL when that did not work: then the verdict is FAIL with the
 * findings of a failed configure, or BROKEN (bad input too), or CANCELLED. */
Suite *probe_open(Task *task, Run *run, const SuiteSpec *spec, Verdict *verdict);

/* How one unit fared in a survey. */
typedef struct {
    bool tried;      /* it failed, or got to its end; the rest is zero otherwise */
    Outcome outcome; /* UNKNOWN if all its tests were skipped */
    double build_seconds, test_seconds;
    Finding *one_off_failure; /* a failure that was only seen beside other jobs, or NULL */
    UnitTests tests;
} UnitOutcome;

/* One for each unit of the suite, by its index. */
typedef VEC(UnitOutcome) UnitOutcomes;

void unit_outcomes_free(UnitOutcomes *outcomes);

/* Each unit alone, in one keep-going build. A finding's categories are its unit, or none for shared
 * code, whose failure ends the survey. `outcomes` is filled in unless it is NULL. Under `search`, a
 * key in the journal or NULL, units that an unfinished run had judged are not tried again. */
Verdict probe_survey(Task *task, Run *run, Suite *suite, const SurveyPlan *plan, const char *search,
                     UnitOutcomes *outcomes);

/* These units in the combined program, building what that needs; or one run of the --command, for
 * which `units` may be NULL. */
Verdict probe_together(Task *task, Run *run, Suite *suite, const Bitset *units, bool run_it);

/* Steps of the caller's own choosing. A test program that dies is run again to name its case. */
typedef void ProbeBody(Task *task, const Probing *probing, void *argument);
Verdict probe_with(Task *task, Run *run, Suite *suite, ProbeBody *body, void *argument);

/* How often a test must pass, where a pass may be luck. */
unsigned probe_passes_needed(const Run *run);

/* Classifies a failed process of the caller's own, such as a compiler's build, and writes its
 * reproducer. */
Findings probe_explain(Run *run, const Step *step);
/* Only classifies it. */
Findings probe_classify(Run *run, const Step *step);

/* Of all that could change a verdict on this suite, for the keys of searches. `purpose` tells one
 * search from another. */
Digest probe_key(const Run *run, const Suite *suite, const char *purpose, bool run_it);
/* The same without the suite's own inputs, for questions that name those. */
Digest probe_rules_key(const Run *run, const Suite *suite, const char *purpose);
