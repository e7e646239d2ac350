#include "bisect/regression/failure.h"

#include "base/path.h"
#include "base/str.h"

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
    strlist_free(&failure->seen_beside);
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
        if (!strlist_has(&failure->seen_beside, signature_of(finding)))
            return OUTCOME_UNKNOWN;
    return observation->findings.count ? OUTCOME_PASS : OUTCOME_UNKNOWN;
}

bool failure_note_others(Failure *failure, const Observation *observation) {
    size_t known = failure->seen_beside.count;
    if (failure_judge(failure, observation) == OUTCOME_FAIL)
        vec_each_pointer (finding, &observation->findings)
            if (!is_it(failure, finding))
                strlist_add_once(&failure->seen_beside, signature_of(finding));
    return failure->seen_beside.count > known;
}

/* The name of the finding's source. Its folder differs between workspaces and between toolchains,
 * so that is left out. */
static char *source_of(const Finding *finding) {
    const char *source =
        path_name(finding->sources.count ? finding->sources.items[0]
                                         : str_or(finding->location, str_or(finding->target, "")));
    return str_slice(source, strcspn(source, ":"));
}

static bool share_a_case(const Finding *left, const Finding *right) {
    vec_each (name, &left->cases)
        if (strlist_has(&right->cases, *name))
            return true;
    return !left->cases.count || !right->cases.count;
}

static bool may_be_reworded(const Finding *left, const Finding *right) {
    char *ours = source_of(left), *theirs = source_of(right);
    bool reworded = *ours && str_equal(ours, theirs) && share_a_case(left, right) &&
                    str_equal(left->class, right->class);
    free(ours);
    free(theirs);
    return reworded;
}

const Finding *failure_rewording(const Failure *failure, const Observation *observation) {
    if (failure->sameness != SAME_BY_SIGNATURE || !observation ||
        observation->outcome != OUTCOME_FAIL ||
        failure_judge(failure, observation) != OUTCOME_UNKNOWN)
        return NULL;
    vec_each_pointer (finding, &observation->findings)
        if (!strlist_has(&failure->seen_beside, signature_of(finding)) &&
            may_be_reworded(failure->finding, finding))
            return finding;
    return NULL;
}
