#include "bisect/regression/failure.h"

#include "base/str.h"
#include "classify/rewording.h"

char *finding_site(const Finding *finding) {
    StrList parts = {0};
    strlist_add_all(&parts, &finding->categories);
    /* A set of categories is linked to a scratch file, whose name means nothing. */
    strlist_add(&parts, finding->together ? "" : str_or(finding->target, ""));
    strlist_add(&parts, str_or(stage_name(finding->stage), ""));
    char *site = strlist_command(&parts);
    strlist_free(&parts);
    return site;
}

Failure failure_new(const Finding *finding, Sameness sameness) {
    Failure failure = {finding_copy(finding), finding_site(finding), .sameness = sameness};
    strlist_add(&failure.wordings, str_or(finding->signature, ""));
    return failure;
}

void failure_free(Failure *failure) {
    finding_free(failure->finding);
    free(failure->site);
    strlist_free(&failure->wordings);
    map_free(&failure->seen_beside, NULL);
}

static const char *signature_of(const Finding *finding) {
    return str_or(finding->signature, "");
}

static bool is_it(const Failure *failure, const Finding *finding) {
    if (failure->sameness == SAME_BY_MATCH)
        return finding->matched;
    return strlist_has(&failure->wordings, signature_of(finding));
}

/* A signature that names its target changes when the source is renamed; its `cause` does not. */
static bool shows_it(const Failure *failure, const Observation *observation) {
    bool elsewhere = observation->absent || observation->renamed;
    const char *cause = elsewhere ? failure->finding->cause : NULL;
    vec_each_pointer (finding, &observation->findings)
        if (is_it(failure, finding) || (cause && str_equal(cause, finding->cause)))
            return true;
    return failure->sameness == SAME_ALWAYS && !observation->absent;
}

Outcome failure_judge(const Failure *failure, const Observation *observation) {
    if (!observation || observation->outcome != OUTCOME_FAIL)
        return observation && observation->outcome == OUTCOME_PASS ? OUTCOME_PASS : OUTCOME_UNKNOWN;
    if (shows_it(failure, observation))
        return OUTCOME_FAIL;
    if (observation->absent)
        return OUTCOME_PASS;
    vec_each_pointer (finding, &observation->findings)
        if (!map_get(&failure->seen_beside, signature_of(finding)))
            return OUTCOME_UNKNOWN;
    return observation->findings.count ? OUTCOME_PASS : OUTCOME_UNKNOWN;
}

bool failure_note_others(Failure *failure, const Observation *observation) {
    bool grew = false;
    if (failure_judge(failure, observation) == OUTCOME_FAIL)
        vec_each_pointer (finding, &observation->findings)
            if (!is_it(failure, finding))
                grew |= !map_put(&failure->seen_beside, signature_of(finding), failure);
    return grew;
}

const Finding *failure_rewording(const Failure *failure, const Observation *observation) {
    if (failure->sameness != SAME_BY_SIGNATURE || !observation ||
        observation->outcome != OUTCOME_FAIL ||
        failure_judge(failure, observation) != OUTCOME_UNKNOWN)
        return NULL;
    vec_each_pointer (finding, &observation->findings)
        if (!map_get(&failure->seen_beside, signature_of(finding)) &&
            finding_is_reworded(failure->finding, finding))
            return finding;
    return NULL;
}

bool failure_is_flaky(const Failure *failure, const Observation *observation) {
    vec_each_pointer (finding, &observation->findings)
        if (finding->flaky && is_it(failure, finding))
            return true;
    return false;
}
