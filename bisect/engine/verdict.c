/* Copies and frees verdicts. The journal is what stores them. */
#include "bisect/engine/verdict.h"

Verdict verdict_copy(const Verdict *verdict) {
    Verdict copy = {verdict->outcome, .seconds = verdict->seconds,
                    .details = struct_copy(verdict->details_type, verdict->details),
                    .details_type = verdict->details_type};
    findings_add_copies(&copy.findings, &verdict->findings);
    return copy;
}

void verdict_free(Verdict *verdict) {
    findings_free(&verdict->findings);
    struct_free(verdict->details_type, verdict->details);
    verdict->details = NULL;
}
