/* What the parts of triage share: a failure that is being explained, and the way to hunt it. */
#pragma once

#include "bisect/narrow/settings.h"
#include "bisect/nightly/run_history.h"
#include "bisect/regression/request.h"

typedef struct {
    RunHistory *history;
    Result *result; /* the gate's */
    const RunSettings *settings;
    const ProbeSettings *probe;
    const NarrowSettings *narrow;
    HuntRequest hunt; /* with the user's settings, and no operands */
} TriageRequest;

typedef struct {
    const TriageRequest *request;
    Finding *finding;
    StoredFailure *stored; /* its `explanation` is what triage fills in */
    Stretch stretch;
    size_t width;      /* how many categories fail with its signature */
    unsigned suspects; /* the moves that may still have brought it */
    bool added;       /* it never passed, and `last_good` is a run that did not list its category */
    bool unconfirmed; /* a hunt could not make it show again */
    bool postponed;   /* tonight could not finish it, and another night may */
    bool surveys;     /* its hunt starts with a survey, since its own step did not fail again */
} Inquiry;

/* The members of one list have the same request, last good run and first run. */
typedef VEC(Inquiry *) Inquiries;

/* The run as one configuration sees it, with an error of its own. */
Run run_for(const Run *run, const TriageRequest *request, Error *error);
const Circumstances *inquiry_good(const Inquiry *inquiry);
const Circumstances *inquiry_bad(const Inquiry *inquiry);
void inquiry_note(const Inquiry *inquiry, const char *format, ...) PRINTF_LIKE(2);

/* Hunts the failures as `hunt` says. NULL if that was refused; then, as when it was cut short, they
 * are postponed. */
Result *inquiries_hunt(Task *task, const Run *run, const Inquiries *inquiries, HuntRequest hunt);
/* The hunt's finding for this failure, or NULL. `hunted` may be NULL. */
const Finding *inquiry_answer(const Inquiry *inquiry, const Result *hunted);
