/* A failed case first runs again without the cases that had passed before it. If it fails, the
 * failure is its own. If it passes, then an earlier case spoilt it, another program disturbed it,
 * or it is flaky. */
#include "bisect/probe/case_doubt.h"

#include "base/str.h"
#include "bisect/probe/case_order.h"
#include "bisect/probe/machine_faults.h"

/* Up to this many failed cases get a process each. More of them share this many. */
enum { MOST_RERUN_GROUPS = 16 };

static bool needs_solitude(const CaseRefs *cases) {
    vec_each_pointer (test, cases)
        if (!test->tally.believed)
            return true;
    return false;
}

/* Neighbours go to different groups, since a case most often spoils those right after it. */
static void rerun_apart(CaseSession *session, const CaseRefs *doubted) {
    for (size_t first = 0; first < MOST_RERUN_GROUPS && first < doubted->count; first++) {
        CaseRefs group = {0};
        for (size_t i = first; i < doubted->count; i += MOST_RERUN_GROUPS)
            vec_push(&group, doubted->items[i]);
        session_rerun(session, &group, needs_solitude(&group));
        vec_free(&group);
    }
}

/* Runs the suspects that nothing explains, until the policy has seen enough of each. */
static void measure_suspects(CaseSession *session) {
    for (bool more = true; more && !session->ended;) {
        CaseRefs suspects = session_cases_at(session, CASE_SUSPECT), wanted = {0};
        vec_each_pointer (test, &suspects) {
            if (doubt_next(&session->reruns->policy, &test->tally) == REACT_GO_ON)
                test->stage = CASE_SETTLED;
            else
                vec_push(&wanted, test);
        }
        session_rerun(session, &wanted, needs_solitude(&wanted));
        more = wanted.count;
        vec_free(&wanted);
        vec_free(&suspects);
    }
}

static void explain_suspects(CaseSession *session, const CaseRefs *doubted) {
    vec_each_pointer (test, doubted) {
        if (test->stage != CASE_SUSPECT || session->ended)
            continue;
        if (!test->failure->out_of_time) {
            case_order_explain(session, test);
            continue;
        }
        /* It was only the case that happened to be running when the program's time was up. */
        CaseRefs cases = session_cases_at(session, CASE_PENDING);
        vec_each_pointer (earlier, &test->process->ran)
            vec_push(&cases, earlier);
        session_judge_too_long(session, &cases);
        vec_free(&cases);
        case_reopen(test);
    }
    measure_suspects(session);
}

static bool fails_on_the_device(CaseSession *session, Case *test) {
    const Finding *cause = test->status >= CASE_FAIL ? session_classify(session, test) : NULL;
    return finding_is(cause, "device-error") || finding_is(cause, "no-device");
}

/* Not every case uses the device, so the first, the middle and the last that passed are tried. */
static bool passed_cases_still_pass(CaseSession *session) {
    CaseRefs passed = {0};
    vec_each_pointer (test, &session->cases)
        if (test->stage == CASE_SETTLED && test->status == CASE_PASS && !test->failure &&
            !test->known)
            vec_push(&passed, test);
    bool works = true;
    for (size_t i = 0; works && i < 3 && i < passed.count; i++) {
        Case *test = passed.items[passed.count < 3 ? i : i * (passed.count - 1) / 2];
        Case before = *test;
        for (int tries = 2; tries && (tries == 2 || !works); tries--) {
            session_rerun(session, &(CaseRefs){&test, .count = 1}, tries == 1);
            works = session->ended || !fails_on_the_device(session, test);
        }
        case_failure_free(test->failure);
        *test = before;
    }
    vec_free(&passed);
    return works;
}

static void stop_for(CaseSession *session, Case *test, const char *reason) {
    FailureStep made;
    failure_step_make(session, test, &made);
    if (made.step.log)
        record_broken(session->record, &made.step, reason);
    str_set(&test->failure->log, NULL); /* the file now belongs to the finding */
    failure_step_free(&made);
    session->ended = true;
    session->reaction = REACT_STOP;
}

static void check_machine(CaseSession *session, const CaseRefs *doubted) {
    Case *on_device = NULL;
    vec_each_pointer (test, doubted) {
        if (session->ended || test->stage != CASE_SETTLED || !test->failure ||
            !test->tally.believed)
            continue;
        const Finding *cause = session_classify(session, test);
        char *name = case_path(session->step->target, test->name);
        const char *fault = machine_fault(session->task, session->reruns->device, session->record,
                                          session->step, name, cause);
        free(name);
        if (fault)
            stop_for(session, test, fault);
        on_device = finding_is(cause, "device-error") ? test : on_device;
    }
    if (!on_device || session->ended)
        return;
    bool works = device_still_works(session->task, session->reruns->device) &&
                 passed_cases_still_pass(session);
    if (!works && !task_cancelled(session->task))
        stop_for(session, on_device, DEVICE_STOPPED_WORKING);
}

void case_doubt_settle(CaseSession *session) {
    CaseRefs doubted = session_cases_at(session, CASE_DOUBTED);
    if (!session->reruns->policy.failure_is_proof)
        rerun_apart(session, &doubted);
    vec_each_pointer (test, &doubted)
        if (test->stage == CASE_DOUBTED)
            test->stage = test->status >= CASE_FAIL ? CASE_SETTLED : CASE_SUSPECT;
    /* Reopening a process takes its failures away, so the machine is checked on them first. */
    check_machine(session, &doubted);
    CaseRefs suspects = session_cases_at(session, CASE_SUSPECT);
    explain_suspects(session, &suspects);
    vec_free(&suspects);
    vec_free(&doubted);
}
