#include "bisect/engine/verdict.h"

#include "base/str.h"

static const char *const NAMES[] = {"pass", "fail", "unknown", "broken", "cancelled"};

const char *outcome_name(Outcome outcome) {
    return NAMES[outcome];
}

cJSON *verdict_to_json(const Verdict *verdict) {
    cJSON *json = json_object();
    json_set_text(json, "outcome", outcome_name(verdict->outcome));
    json_set_number(json, "seconds", verdict->seconds);
    if (json_first(verdict->findings))
        json_set(json, "findings", json_copy(verdict->findings));
    if (verdict->details)
        json_set(json, "details", json_copy(verdict->details));
    return json;
}

Verdict verdict_from_json(const cJSON *json) {
    Verdict verdict = {OUTCOME_UNKNOWN, json_copy(json_get(json, "findings")),
                       json_number(json, "seconds", 0), json_copy(json_get(json, "details"))};
    for (Outcome outcome = OUTCOME_PASS; outcome <= OUTCOME_FAIL; outcome++)
        if (str_equal(json_text(json, "outcome"), NAMES[outcome]))
            verdict.outcome = outcome;
    return verdict;
}

void verdict_free(Verdict *verdict) {
    cJSON_Delete(verdict->findings);
    cJSON_Delete(verdict->details);
    verdict->findings = verdict->details = NULL;
}
