/* The probes so far, and the leads that those at the failing end give. */
#include "base/str.h"
#include "bisect/regression/hunt.h"

const cJSON *record_sighting(const Record *record, const Lead *lead) {
    const cJSON *details = record->verdict.details, *all = json_get(details, "all");
    return all ? all : json_get(json_get(details, "sites"), lead->failure.site);
}

Outcome record_outcome(const Record *record, const Lead *lead) {
    const cJSON *sighting = record_sighting(record, lead);
    if (!sighting)
        return OUTCOME_CANCELLED;
    Outcome outcome = failure_judge(&lead->failure, sighting);
    bool inherited = lead->inherited && record->candidate != NO_CANDIDATE &&
                     bitset_has(lead->inherited, record->candidate);
    return inherited ? OUTCOME_UNKNOWN : outcome;
}

Outcome record_summary(const Trace *trace, const Record *record) {
    bool looked = false, hidden = false;
    vec_each (lead, &trace->leads) {
        Outcome outcome = record_outcome(record, *lead);
        if (outcome == OUTCOME_FAIL)
            return outcome;
        looked |= outcome != OUTCOME_CANCELLED;
        hidden |= outcome == OUTCOME_UNKNOWN;
    }
    return !looked ? record->verdict.outcome : hidden ? OUTCOME_UNKNOWN : OUTCOME_PASS;
}

const Record *trace_add_record(Trace *trace, size_t candidate, const char *stage,
                               const Verdict *verdict, bool reused) {
    Verdict copy = {verdict->outcome, NULL, verdict->seconds, json_copy(verdict->details)};
    vec_push(&trace->records, (Record){candidate, stage, copy, reused});
    return &trace->records.items[trace->records.count - 1];
}

static const char *signature_of(const Lead *lead) {
    return lead->failure.wordings.items[0];
}

static void adopt_finding(Trace *trace, const cJSON *finding, size_t slot) {
    if (trace->match && !json_flag(finding, "matched"))
        return;
    Sameness sameness = trace->match                  ? SAME_BY_MATCH
                        : trace->options->any_failure ? SAME_ALWAYS
                                                      : SAME_BY_SIGNATURE;
    Lead *lead = mem_alloc(1, sizeof *lead);
    *lead = (Lead){failure_new(finding, sameness), HISTORY_NONE, slot, .suspect = NO_CANDIDATE};
    vec_each (known, &trace->leads)
        if (str_equal(signature_of(*known), signature_of(lead)) &&
            str_equal((*known)->failure.site, lead->failure.site)) {
            lead_free(lead);
            return;
        }
    vec_push(&trace->leads, lead);
}

void trace_adopt(Trace *trace, const Record *record) {
    const cJSON *details = record->verdict.details;
    size_t slot = (size_t)json_number(details, "slot", 0);
    json_each (finding, json_get(json_get(details, "all"), "findings"))
        adopt_finding(trace, finding, slot);
    json_each (sighting, json_get(details, "sites"))
        json_each (finding, json_get(sighting, "findings"))
            adopt_finding(trace, finding, slot);
}

const Lead *trace_first_alike(const Trace *trace, const Lead *lead) {
    vec_each (other, &trace->leads)
        if (str_equal(signature_of(*other), signature_of(lead)))
            return *other;
    return lead;
}

void lead_free(Lead *lead) {
    failure_free(&lead->failure);
    strlist_free(&lead->depends);
    strlist_free(&lead->evidence);
    vec_free(&lead->reworders);
    free(lead->inherited);
    free(lead);
}
