#include "bisect/regression/failure.h"

#include "base/path.h"
#include "base/str.h"

char *finding_site(const cJSON *finding) {
    StrList parts = json_strings(json_get(finding, "categories"));
    /* A set of categories is linked to a scratch file, whose name means nothing. */
    strlist_add(&parts, json_flag(finding, "together") ? "" : json_text_or(finding, "target", ""));
    strlist_add(&parts, json_text_or(finding, "stage", ""));
    char *site = strlist_command(&parts);
    strlist_free(&parts);
    return site;
}

Failure failure_new(const cJSON *finding, Sameness sameness) {
    Failure failure = {json_copy(finding), finding_site(finding), .sameness = sameness};
    strlist_add(&failure.wordings, json_text_or(finding, "signature", ""));
    return failure;
}

void failure_free(Failure *failure) {
    cJSON_Delete(failure->finding);
    free(failure->site);
    strlist_free(&failure->wordings);
    strlist_free(&failure->companions);
}

static const char *signature_of(const cJSON *finding) {
    return json_text_or(finding, "signature", "");
}

static bool is_it(const Failure *failure, const cJSON *finding) {
    if (failure->sameness == SAME_BY_MATCH)
        return json_flag(finding, "matched");
    return strlist_has(&failure->wordings, signature_of(finding));
}

/* A signature that names its target changes when the source is renamed; its "cause" does not. */
static bool shows_it(const Failure *failure, const cJSON *sighting) {
    bool elsewhere = json_flag(sighting, "absent") || json_flag(sighting, "renamed");
    const char *cause = elsewhere ? json_text(failure->finding, "cause") : NULL;
    json_each (finding, json_get(sighting, "findings"))
        if (is_it(failure, finding) || (cause && str_equal(cause, json_text(finding, "cause"))))
            return true;
    return failure->sameness == SAME_ALWAYS && !json_flag(sighting, "absent");
}

static bool has_outcome(const cJSON *sighting, const char *name) {
    return str_equal(json_text(sighting, "outcome"), name);
}

Outcome failure_judge(const Failure *failure, const cJSON *sighting) {
    if (!has_outcome(sighting, "fail"))
        return has_outcome(sighting, "pass") ? OUTCOME_PASS : OUTCOME_UNKNOWN;
    if (shows_it(failure, sighting))
        return OUTCOME_FAIL;
    if (json_flag(sighting, "absent"))
        return OUTCOME_PASS;
    const cJSON *findings = json_get(sighting, "findings");
    json_each (finding, findings)
        if (!strlist_has(&failure->companions, signature_of(finding)))
            return OUTCOME_UNKNOWN;
    return json_first(findings) ? OUTCOME_PASS : OUTCOME_UNKNOWN;
}

bool failure_meet_companions(Failure *failure, const cJSON *sighting) {
    size_t known = failure->companions.count;
    if (failure_judge(failure, sighting) == OUTCOME_FAIL)
        json_each (finding, json_get(sighting, "findings"))
            if (!is_it(failure, finding))
                strlist_add_once(&failure->companions, signature_of(finding));
    return failure->companions.count > known;
}

/* Without its folder, which differs from lane to lane and from toolchain to toolchain. */
static char *source_of(const cJSON *finding) {
    const cJSON *first = json_first(json_get(finding, "sources"));
    const char *source = cJSON_GetStringValue(first);
    if (!source)
        source = json_text_or(finding, "location", json_text_or(finding, "target", ""));
    source = path_name(source);
    return str_slice(source, strcspn(source, ":"));
}

static bool share_a_case(const cJSON *left, const cJSON *right) {
    const cJSON *ours = json_get(left, "cases"), *theirs = json_get(right, "cases");
    json_each (name, ours)
        if (json_has_string(theirs, cJSON_GetStringValue(name)))
            return true;
    return !json_first(ours) || !json_first(theirs);
}

static bool are_kin(const cJSON *left, const cJSON *right) {
    char *ours = source_of(left), *theirs = source_of(right);
    bool kin = *ours && str_equal(ours, theirs) && share_a_case(left, right) &&
               str_equal(json_text(left, "class"), json_text(right, "class"));
    free(ours);
    free(theirs);
    return kin;
}

const cJSON *failure_kin(const Failure *failure, const cJSON *sighting) {
    if (failure->sameness != SAME_BY_SIGNATURE || !has_outcome(sighting, "fail") ||
        failure_judge(failure, sighting) != OUTCOME_UNKNOWN)
        return NULL;
    json_each (finding, json_get(sighting, "findings"))
        if (!strlist_has(&failure->companions, signature_of(finding)) &&
            are_kin(failure->finding, finding))
            return finding;
    return NULL;
}
