#include "bisect/probe/doubt.h"

enum { RUNS_FOR_A_RATE = 5, RUNS_TO_CLEAR = 10, FEWEST_RUNS = 3 };
static const double LONGEST_RERUNS_SECONDS = 600;

DoubtPolicy doubt_policy(const Run *run, unsigned passes) {
    return (DoubtPolicy){passes, .failure_is_proof = run->probe->flaky && !passes};
}

void doubt_count(const DoubtPolicy *policy, Tally *tally, bool failed, const JobResult *job) {
    tally->runs++;
    tally->failures += failed;
    tally->later_passes = failed ? 0 : tally->later_passes + 1;
    tally->believed |= failed && (job->ran_alone || policy->failure_is_proof);
    tally->seconds += job->seconds;
}

Reaction doubt_next(const DoubtPolicy *policy, const Tally *tally) {
    if (!tally->failures)
        return tally->runs < policy->passes ? REACT_RETRY : REACT_GO_ON;
    bool too_costly = tally->runs >= FEWEST_RUNS && tally->seconds > LONGEST_RERUNS_SECONDS;
    unsigned passes = tally->runs - tally->failures;
    if (!tally->believed) {
        bool cleared =
            tally->later_passes >= policy->passes && (too_costly || tally->runs >= RUNS_TO_CLEAR);
        return cleared ? REACT_GO_ON : REACT_RETRY_ALONE;
    }
    if (policy->failure_is_proof || too_costly)
        return REACT_GO_ON;
    return tally->runs < (passes ? RUNS_FOR_A_RATE : 2) ? REACT_RETRY : REACT_GO_ON;
}
