/* The one policy for doubt, for test programs and test cases alike.
 *
 * A failure that was seen beside other tests proves nothing, since they share the device, so it is
 * run again alone. One that was seen alone is a finding, however rarely it repeats; further runs
 * only measure its rate. A search that knows a failure to be flaky repeats its own probes, and
 * takes each failure as it comes. */
#pragma once

#include "bisect/engine/run.h"
#include "build/suites/suite.h"

/* The runs of one test so far. */
typedef struct {
    unsigned runs, failures;
    unsigned later_passes; /* since the last failure */
    bool believed;         /* its failure is a finding */
    double seconds;
} Tally;

typedef struct {
    unsigned passes; /* how often a test must pass; at least once */
    bool failure_is_proof;
} DoubtPolicy;

/* `passes` is as in a SurveyPlan. */
DoubtPolicy doubt_policy(const Run *run, unsigned passes);
void doubt_count(const DoubtPolicy *policy, Tally *tally, bool failed, const JobResult *job);
/* REACT_RETRY or REACT_RETRY_ALONE for another run, and REACT_GO_ON once enough is known. */
Reaction doubt_next(const DoubtPolicy *policy, const Tally *tally);

static inline bool tally_is_flaky(const Tally *tally) {
    return tally->failures && tally->failures < tally->runs;
}
