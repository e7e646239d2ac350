/* The probes so far, and the failures that those at the failing end showed. */
#include <math.h>

#include "base/str.h"
#include "bisect/regression/given_failures.h"
#include "bisect/regression/hunt.h"

const Observation *record_observation(const Record *record, const TrackedFailure *tracked) {
    const ProbeDetails *details = details_of(&record->verdict);
    if (record->withdrawn)
        return NULL;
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

/* A probe tries only the failures that can learn from it, so its pass says nothing of the rest. */
char *record_note(const Hunt *hunt, const Record *record) {
    const char *note = details_of(&record->verdict)->note;
    size_t tried = 0;
    vec_each_pointer (tracked, &hunt->numbered)
        tried += record_outcome(record, tracked) != OUTCOME_CANCELLED;
    if (note || !tried || tried == hunt->numbered.count ||
        record_summary(hunt, record) != OUTCOME_PASS)
        return str_dup(note);
    return str_format("tried for %zu of %zu failures", tried, hunt->numbered.count);
}

const Record *hunt_add_record(Hunt *hunt, size_t candidate, const char *stage,
                              const Verdict *verdict, bool reused) {
    Verdict copy = verdict_copy(verdict);
    vec_push(&hunt->records, (Record){candidate, stage, copy, .reused = reused});
    return &hunt->records.items[hunt->records.count - 1];
}

bool record_is_trusted(const Record *record) {
    return details_of(&record->verdict)->clean && !record->reused;
}

void hunt_distrust(Hunt *hunt) {
    vec_each (record, &hunt->records)
        record->withdrawn = !record_is_trusted(record);
    hunt->clean_only = hunt->restart = true;
}

void hunt_turn_flaky(Hunt *hunt) {
    if (hunt->flaky)
        return;
    hunt->flaky = hunt->restart = true;
    progress_note(hunt->run->progress,
                  "A failure is flaky, so one pass no longer clears a candidate");
    result_add_note(hunt->result,
                    "A failure showed only in some runs, so the search went as with --flaky.");
}

size_t hunt_passes_needed(const Hunt *hunt, double rate) {
    enum { MOST_REPEATS = 100 };
    if (!hunt->flaky || rate >= 1)
        return 1;
    double needed = ceil(log(1 - hunt->run->probe->confidence) / log(1 - rate));
    return (size_t)fmax(1, fmin(MOST_REPEATS, needed));
}

static void tracked_failure_free(TrackedFailure *tracked) {
    failure_free(&tracked->failure);
    strlist_free(&tracked->depends);
    ranking_free(&tracked->ranking);
    strlist_free(&tracked->evidence);
    vec_free(&tracked->reworders);
    vec_free(&tracked->outcomes);
    free(tracked->inherited);
    free(tracked);
}

void hunt_forget_search(Hunt *hunt) {
    history_search_free(hunt->search);
    hunt->search = NULL;
    vec_each_pointer (tracked, &hunt->failures)
        tracked_failure_free(tracked);
    vec_free(&hunt->failures);
    vec_free(&hunt->numbered);
    map_free(&hunt->first_by_signature, NULL);
}

static bool is_tracked(const Hunt *hunt, const TrackedFailure *like) {
    if (like->first_alike == like)
        return false;
    vec_each_pointer (known, &hunt->failures)
        if (known->first_alike == like->first_alike &&
            str_equal(known->failure.site, like->failure.site))
            return true;
    return false;
}

static void track_finding(Hunt *hunt, const Finding *finding, size_t slot) {
    Sameness sameness = hunt->match                   ? SAME_BY_MATCH
                        : hunt->settings->any_failure ? SAME_ALWAYS
                                                      : SAME_BY_SIGNATURE;
    const char *signature = str_or(finding->signature, "");
    TrackedFailure *tracked = mem_alloc(1, sizeof *tracked);
    if (!map_get(&hunt->first_by_signature, signature))
        map_put(&hunt->first_by_signature, signature, tracked);
    *tracked = (TrackedFailure){failure_new(finding, sameness),
                                map_get(&hunt->first_by_signature, signature),
                                .number = HISTORY_NONE, .slot = slot, .suspect = NO_CANDIDATE};
    if (is_tracked(hunt, tracked))
        tracked_failure_free(tracked);
    else
        vec_push(&hunt->failures, tracked);
}

void hunt_track_failures(Hunt *hunt, const Record *record) {
    const ProbeDetails *details = details_of(&record->verdict);
    FindingRefs seen = details_findings(details);
    FindingRefs wanted = given_failures_select(hunt->request->findings, &seen);
    vec_each_pointer (finding, &wanted)
        if (!hunt->match || finding->matched)
            track_finding(hunt, finding, details->slot);
    vec_free(&wanted);
    vec_free(&seen);
}

FindingRefs tracked_findings(TrackedFailure *const *failures, size_t count) {
    FindingRefs findings = {0};
    for (size_t i = 0; i < count; i++)
        vec_push(&findings, failures[i]->failure.finding);
    return findings;
}
