#include "bisect/regression/observation.h"

#include "base/str.h"

static const Field OBSERVATION_FIELDS[] = {
    {FIELD_AS(NULL, Observation, site, TEXT)},
    {FIELD(Observation, outcome, ENUM), FIELD_NAMES(OUTCOME_NAMES), .always = true},
    {FIELD(Observation, findings, LIST), .type = &FINDING_TYPE},
    {FIELD(Observation, absent, FLAG)},
    {FIELD(Observation, renamed, FLAG)},
    {FIELD(Observation, depends, TEXTS)},
};
const StructType OBSERVATION_TYPE = STRUCT_TYPE(Observation, OBSERVATION_FIELDS);

static const Field PROBE_DETAILS_FIELDS[] = {
    {FIELD(ProbeDetails, at, TEXT)},
    {FIELD(ProbeDetails, slot, COUNT)},
    {FIELD(ProbeDetails, note, TEXT)},
    {FIELD(ProbeDetails, notes, TEXTS)},
    {FIELD(ProbeDetails, conflicts, FLAG)},
    {FIELD(ProbeDetails, from_last_result, FLAG)},
    {FIELD(ProbeDetails, clean, FLAG)},
    {FIELD(ProbeDetails, check, TEXT)},
    {FIELD(ProbeDetails, all, STRUCT), .type = &OBSERVATION_TYPE},
    {FIELD(ProbeDetails, sites, LIST), .type = &OBSERVATION_TYPE, .keyed = true},
};
const StructType PROBE_DETAILS_TYPE = STRUCT_TYPE(ProbeDetails, PROBE_DETAILS_FIELDS);

Verdict hunt_verdict(Outcome outcome) {
    return (Verdict){outcome, .details = mem_alloc(1, sizeof(ProbeDetails)),
                     .details_type = &PROBE_DETAILS_TYPE};
}

Observation *details_at_site(const ProbeDetails *details, const char *site) {
    vec_each_pointer (observation, &details->sites)
        if (str_equal(observation->site, site))
            return observation;
    return NULL;
}

FindingRefs details_findings(const ProbeDetails *details) {
    FindingRefs findings = {0};
    if (details->all)
        vec_each_pointer (finding, &details->all->findings)
            vec_push(&findings, finding);
    vec_each_pointer (observation, &details->sites)
        vec_each_pointer (finding, &observation->findings)
            vec_push(&findings, finding);
    return findings;
}
