/* The probes so far, and the failures that those at the failing end showed. */
#include "base/str.h"
#include "bisect/regression/hunt.h"

const Observation *record_observation(const Record *record, const TrackedFailure *tracked) {
    const ProbeDetails *details = details_of(&record->verdict);
    return details->all ? details->all : details_at_site(details, tracked->failure.site);
}

Outcome record_outcome(const Record *record, const TrackedFailure *tracked) {
    const Observation *observation = record_observation(record, tracked);
    if (!observation)
        return OUTCOME_CANCELLED;
    Outcome outcome = failure_judge(&tracked->failure, observation);
    bool inherited = tracked->inherited && record->candidate != NO_CANDIDATE &&
                     bitset_has(tracked->inherited, record->candidate);
    return inherited ? OUTCOME_UNKNOWN : outcome;
}

Outcome record_summary(const Hunt *hunt, const Record *record) {
    bool tried = false, hidden = false;
    vec_each (tracked, &hunt->failures) {
        Outcome outcome = record_outcome(record, *tracked);
        if (outcome == OUTCOME_FAIL)
            return outcome;
        tried |= outcome != OUTCOME_CANCELLED;
        hidden |= outcome == OUTCOME_UNKNOWN;
    }
    return !tried ? record->verdict.outcome : hidden ? OUTCOME_UNKNOWN : OUTCOME_PASS;
}

const Record *hunt_add_record(Hunt *hunt, size_t candidate, const char *stage,
                              const Verdict *verdict, bool reused) {
    Verdict copy = verdict_copy(verdict);
    vec_push(&hunt->records, (Record){candidate, stage, copy, reused});
    return &hunt->records.items[hunt->records.count - 1];
}

static const char *signature_of(const TrackedFailure *tracked) {
    return tracked->failure.wordings.items[0];
}

static void track_finding(Hunt *hunt, const Finding *finding, size_t slot) {
    if (hunt->match && !finding->matched)
        return;
    Sameness sameness = hunt->match                   ? SAME_BY_MATCH
                        : hunt->settings->any_failure ? SAME_ALWAYS
                                                      : SAME_BY_SIGNATURE;
    TrackedFailure *tracked = mem_alloc(1, sizeof *tracked);
    *tracked = (TrackedFailure){failure_new(finding, sameness), HISTORY_NONE, slot,
                                .suspect = NO_CANDIDATE};
    vec_each (known, &hunt->failures)
        if (str_equal(signature_of(*known), signature_of(tracked)) &&
            str_equal((*known)->failure.site, tracked->failure.site)) {
            tracked_failure_free(tracked);
            return;
        }
    vec_push(&hunt->failures, tracked);
}

void hunt_track_failures(Hunt *hunt, const Record *record) {
    const ProbeDetails *details = details_of(&record->verdict);
    if (details->all)
        vec_each_pointer (finding, &details->all->findings)
            track_finding(hunt, finding, details->slot);
    vec_each_pointer (observation, &details->sites)
        vec_each_pointer (finding, &observation->findings)
            track_finding(hunt, finding, details->slot);
}

const TrackedFailure *hunt_first_alike(const Hunt *hunt, const TrackedFailure *tracked) {
    vec_each (other, &hunt->failures)
        if (str_equal(signature_of(*other), signature_of(tracked)))
            return *other;
    return tracked;
}

FindingRefs tracked_findings(TrackedFailure *const *failures, size_t count) {
    FindingRefs findings = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(&findings, failures[i]->failure.finding);
    return findings;
}

void tracked_failure_free(TrackedFailure *tracked) {
    failure_free(&tracked->failure);
    strlist_free(&tracked->depends);
    strlist_free(&tracked->evidence);
    vec_free(&tracked->reworders);
    free(tracked->inherited);
    free(tracked);
}
