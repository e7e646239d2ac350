#include "bisect/probe/case_findings.h"

#include "base/str.h"
#include "bisect/probe/machine_faults.h"

/* Each finding has a log and a script. Further failures of a program are only in `cases`. */
enum { MOST_FINDINGS = 200 };

static void describe_order(Finding *finding, const Case *test) {
    const StrList *context = &test->failure->context;
    if (context->count == 2) {
        strlist_free(&finding->cases);
        strlist_add_all(&finding->cases, context);
        strlist_take(&finding->notes, str_format("\"%s\" fails only after \"%s\", which does the "
                                                 "damage.",
                                                 context->items[1], context->items[0]));
    } else if (context->count) {
        strlist_take(&finding->notes, str_format("It fails only after several other cases. The "
                                                 "reproducer runs the %zu before it.",
                                                 context->count - 1));
    }
    if (context->count != 2 && test->victims.count)
        strlist_take(&finding->notes,
                     str_format("It also makes \"%s\" fail.", test->victims.items[0]));
}

static void add_finding(CaseSession *session, Case *test) {
    FailureStep made;
    failure_step_make(session, test, &made);
    Finding *finding = made.step.log ? record_failure(session->record, &made.step) : NULL;
    if (finding) {
        describe_order(finding, test);
        machine_acquit(session->reruns->device, &session->record->units[session->step->unit],
                       &test->failure->job, finding);
        if (tally_is_flaky(&test->tally))
            finding_set_flaky(finding, test->tally.failures, test->tally.runs);
    }
    str_set(&test->failure->log, NULL); /* the file now belongs to the finding */
    failure_step_free(&made);
}

static CaseResult *add_result(CaseSession *session, const Case *test, CaseStatus status) {
    char *name = session_case_name(session, test->name);
    CaseResult *result = record_case(session->record, session->step, name, status);
    free(name);
    return result;
}

/* Returns whether the failure is news that needs a finding. */
static bool add_failure(CaseSession *session, Case *test) {
    CaseStatus status = tally_is_flaky(&test->tally) ? CASE_FLAKE : test->failure->status;
    CaseResult *result = add_result(session, test, status);
    const Finding *cause = session_classify(session, test);
    result->only_beside_others = !test->tally.believed;
    result->class = str_dup(cause ? cause->class : NULL);
    result->message = str_dup(cause ? cause->message : NULL);
    vec_each (victim, &test->victims)
        strlist_take(&result->victims, session_case_name(session, *victim));
    const KnownCases *known = session->known;
    return test->tally.believed &&
           !(known && known->gates && known_case_allows(test->known, status));
}

static void add_other(CaseSession *session, const Case *test) {
    UnitTests *tests = &session->record->units[session->step->unit].tests;
    if (test->stage == CASE_HELD_BACK)
        strlist_take(&tests->not_started, session_case_name(session, test->name));
    else if (test->status == CASE_PASS)
        strlist_take(&tests->passed_cases, session_case_name(session, test->name));
    else if (test->status == CASE_SKIP)
        add_result(session, test, CASE_SKIP);
    else
        add_result(session, test, CASE_SKIP)->message = str_dup("the program did not get to it");
}

bool case_findings_record(CaseSession *session) {
    UnitRecord *unit = &session->record->units[session->step->unit];
    size_t findings = 0;
    bool failed = false;
    vec_each_pointer (test, &session->cases) {
        if (!test->failure) {
            add_other(session, test);
            continue;
        }
        failed |= test->tally.believed;
        if (add_failure(session, test) && findings++ < MOST_FINDINGS)
            add_finding(session, test);
    }
    unit->tests.unconfined |= session->incomplete;
    str_set(&unit->tests.framework, str_dup(session->program->framework->name));
    if (session->step->run)
        strlist_add_once(&unit->tests.runs, session->step->run);
    return failed;
}
