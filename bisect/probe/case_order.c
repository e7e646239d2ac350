/* The damage is most often done just before it shows, so the search grows the run backwards from
 * the victim until it fails, and then bisects. A flaky victim would lead that search to some
 * innocent case, so the answer has to hold in several more runs, with that case and without it. */
#include "bisect/probe/case_order.h"

#include "base/str.h"

enum { GROWTH = 4 };

typedef struct {
    CaseSession *session;
    Case *victim;
    CaseRefs earlier;     /* the cases that had run before it, in order */
    CaseFailure *failure; /* of the last trial that failed */
} OrderSearch;

static void keep_failure(OrderSearch *search, const CaseRefs *cases, const CaseOutcome *outcome,
                         SessionStart *started) {
    case_failure_free(search->failure);
    CaseFailure *failure = search->failure = case_failure_new(outcome, started);
    vec_each_pointer (test, cases)
        strlist_add(&failure->context, test->name);
    /* The whole log shows more, but would be read for an earlier failure in it. */
    if (cases->count <= 2 && cases->items[0]->status < CASE_FAIL && outcome->status == CASE_FAIL) {
        failure->log = started->log;
        started->log = NULL;
    }
}

/* Whether the victim fails after `count` of the earlier cases, from `first` on. */
static bool fails_after(OrderSearch *search, size_t first, size_t count) {
    CaseRefs cases = {0};
    for (size_t i = first; i < first + count; i++)
        vec_push(&cases, search->earlier.items[i]);
    vec_push(&cases, search->victim);
    SessionStart started;
    bool failed = false;
    if (session_start(search->session, &cases, true, &started)) {
        vec_each (outcome, &started.start.outcomes)
            if (!failed && outcome->status >= CASE_FAIL &&
                str_equal(outcome->name, search->victim->name)) {
                failed = true;
                keep_failure(search, &cases, outcome, &started);
            }
        session_start_free(&started);
    }
    doubt_count(&search->session->reruns->policy, &search->victim->tally, failed,
                &(JobResult){.ran_alone = true});
    vec_free(&cases);
    return failed;
}

static bool fails_after_last(OrderSearch *search, size_t count) {
    return fails_after(search, search->earlier.count - count, count);
}

/* One repetition of the process, with no other program beside it, serves all its suspects. */
static void replay(CaseSession *session, Process *process) {
    CaseRefs cases = {0};
    size_t needed = 0;
    vec_each_pointer (test, &process->ran) {
        if (!test->victims.count)
            vec_push(&cases, test);
        needed = test->stage == CASE_SUSPECT ? cases.count : needed;
    }
    cases.count = needed;
    process->replayed = true;
    SessionStart started;
    if (session_start(session, &cases, true, &started)) {
        vec_each (outcome, &started.start.outcomes) {
            Case *test = map_get(&session->by_name, outcome->name);
            if (test && test->stage == CASE_SUSPECT && test->process == process) {
                test->failed_in_replay |= outcome->status >= CASE_FAIL;
                session_observe(session, test, outcome, &started);
            }
        }
        session_start_free(&started);
    }
    vec_free(&cases);
}

/* The fewest of the last earlier cases after which the victim fails, or 0 if it never did again. */
static size_t shortest_failing_run(OrderSearch *search) {
    Process *process = search->victim->process;
    size_t passing = 0, failing = search->earlier.count;
    if (!process->replayed) {
        if (fails_after_last(search, 1))
            return 1;
        passing = 1;
        replay(search->session, process);
    }
    if (!search->victim->failed_in_replay)
        return 0;
    while (passing + 1 < failing && !search->session->ended) {
        size_t grown = passing ? passing * GROWTH : 1, middle = (passing + failing) / 2;
        size_t count = grown < middle ? grown : middle;
        if (fails_after_last(search, count))
            failing = count;
        else
            passing = count;
    }
    return failing;
}

/* The pattern is irregular, so that a case which fails every second or third time does not fit. */
static bool always_fails_after(OrderSearch *search, size_t first, size_t count) {
    static const bool WITH_THEM[] = {true, false, false, true, true, false, false, false, true};
    for (size_t i = 0; i < COUNT_OF(WITH_THEM); i++)
        if (fails_after(search, first, WITH_THEM[i] ? count : 0) != WITH_THEM[i])
            return false;
    return true;
}

/* A case that fails by itself keeps its own failure. */
static void settle(OrderSearch *search, Case *test) {
    if (test != search->victim)
        strlist_add_once(&test->victims, search->victim->name);
    if (test != search->victim && test->failure && test->tally.believed && test->failure->log)
        return;
    case_failure_free(test->failure);
    test->failure = search->failure;
    search->failure = NULL;
    test->status = test->failure->status;
    test->tally = (Tally){.runs = 1, .failures = 1, .believed = true};
    test->stage = CASE_SETTLED;
}

/* Whatever shared a process with the damage may have been spoilt by it, or have had a damage of its
 * own hidden. Only failures that were seen in a process of their own stand. */
static void reopen_process(const Process *process) {
    vec_each_pointer (test, &process->ran) {
        bool stands = test->stage == CASE_SETTLED && test->failure &&
                      (test->failure->log || test->failure->context.count);
        if (!stands && !test->victims.count)
            case_reopen(test);
    }
}

/* Where it takes several cases to do the damage, none is more at fault than the victim. */
static bool find_cause(OrderSearch *search) {
    size_t count = shortest_failing_run(search), first = search->earlier.count - count;
    Process *process = search->victim->process;
    if (count && always_fails_after(search, first, 1)) {
        settle(search, search->earlier.items[first]);
        reopen_process(process);
        return true;
    }
    if (count < 2 || !always_fails_after(search, first, count))
        return false;
    settle(search, search->victim);
    return true;
}

bool case_order_explain(CaseSession *session, Case *victim) {
    OrderSearch search = {session, .victim = victim};
    for (size_t i = 0; i < victim->position; i++)
        if (!victim->process->ran.items[i]->victims.count)
            vec_push(&search.earlier, victim->process->ran.items[i]);
    bool explained = search.earlier.count && find_cause(&search);
    case_failure_free(search.failure);
    vec_free(&search.earlier);
    return explained;
}
