/* A program that the expectations do not mention starts just as the user gave it, and is not even
 * listed unless something fails. After a crash, a hang or a sticky device error it starts again
 * with the cases that are left.
 *
 * Cases that are known to fail run first, in processes of their own, so that they cannot spoil the
 * others. Unless the run is a gate, those that pass then join the others, where it shows whether
 * they do any damage. */
#include "bisect/probe/case_runs.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/engine/costs.h"
#include "bisect/probe/case_doubt.h"
#include "bisect/probe/case_findings.h"

enum {
    STARTS_BETWEEN_CHECKS = 3, /* that pass no case, until their failures are looked into */
    MOST_FRUITLESS_STARTS = 25,
    MOST_UNTIMED_HANGS = 3, /* each costs the limit of a whole program, twice */
};

typedef struct {
    CaseSession session;
    size_t fruitless_starts, untimed_hangs;
    bool any_passed;
    bool must_settle;
} CaseRun;

static bool is_foreseen(const CaseSession *session, const Case *test) {
    return session->known && session->known->gates && known_case_allows(test->known, test->status);
}

static void take_outcome(CaseSession *session, Process *process, const CaseOutcome *outcome,
                         SessionStart *started) {
    Case *test = session_case(session, outcome->name);
    bool again = test->process == process; /* cases may share a name, or be repeated */
    if (again ? outcome->status <= test->status : test->stage != CASE_PENDING)
        return;
    if (!again) {
        test->process = process;
        test->position = process->ran.count;
        vec_push(&process->ran, test);
    }
    session_observe(session, test, outcome, started);
    test->stage =
        test->status < CASE_FAIL || is_foreseen(session, test) ? CASE_SETTLED : CASE_DOUBTED;
    test->tally.believed |= test->status >= CASE_FAIL && test->stage == CASE_SETTLED;
}

static void count_start(CaseRun *run, const Process *process, const CaseStart *start) {
    bool passed = false, listed = true;
    vec_each_pointer (test, &process->ran) {
        passed |= test->status == CASE_PASS;
        listed &= test->known != NULL;
    }
    const CaseProgram *program = run->session.program;
    run->any_passed |=
        passed || (!start->outcomes.count && job_passed(&start->job) && !start->ran_no_case);
    run->fruitless_starts = passed || listed ? 0 : run->fruitless_starts + 1;
    run->untimed_hangs += start->job.end == JOB_TIMED_OUT && program->case_timeout <= 0 && !listed;
    run->must_settle = start->out_of_time || (run->fruitless_starts &&
                                              run->fruitless_starts % STARTS_BETWEEN_CHECKS == 0);
    run->session.seconds += start->job.seconds;
}

/* Returns whether any case ran. */
static bool start_cases(CaseRun *run, const CaseRefs *cases) {
    CaseSession *session = &run->session;
    SessionStart started;
    if (!session_start(session, cases, false, &started))
        return false;
    Process *process = mem_alloc(1, sizeof *process);
    vec_push(&session->processes, process);
    vec_each (outcome, &started.start.outcomes)
        take_outcome(session, process, outcome, &started);
    count_start(run, process, &started.start);
    costs_learn_peak(session->record->run,
                     &(Step){STAGE_RUN, .target = session->step->target, .job = started.start.job});
    if (started.start.device)
        str_set(&session->record->units[session->step->unit].tests.device,
                str_dup(started.start.device));
    session_start_free(&started);
    return process->ran.count;
}

static bool has_cases_at(const CaseSession *session, CaseStage stage) {
    vec_each_pointer (test, &session->cases)
        if (test->stage == stage)
            return true;
    return false;
}

static bool is_hopeless(const CaseRun *run) {
    return run->untimed_hangs >= MOST_UNTIMED_HANGS ||
           (!run->any_passed && run->fruitless_starts >= MOST_FRUITLESS_STARTS);
}

/* Cases that the program does not get to are settled as not run. */
static void start_pending(CaseRun *run) {
    CaseSession *session = &run->session;
    CaseRefs pending = session_cases_at(session, CASE_PENDING);
    bool all = pending.count == session->cases.count;
    session->incomplete |= is_hopeless(run);
    if (session->incomplete || !start_cases(run, all ? NULL : &pending))
        vec_each_pointer (test, &pending)
            test->stage = CASE_SETTLED;
    vec_free(&pending);
}

static void run_pending(CaseRun *run) {
    CaseSession *session = &run->session;
    while (!session->ended) {
        bool pending = has_cases_at(session, CASE_PENDING);
        if (has_cases_at(session, CASE_DOUBTED) && (run->must_settle || !pending))
            case_doubt_settle(session);
        else if (pending)
            start_pending(run);
        else
            break;
    }
}

/* Returns whether the program lists any. */
static bool add_listed_cases(CaseSession *session) {
    const CaseListing *listing = case_program_list(session->task, session->program);
    vec_each (name, &listing->cases)
        session_case(session, *name);
    return listing->cases.count;
}

static void run_known_failures_first(CaseRun *run) {
    CaseSession *session = &run->session;
    const KnownCases *known = session->known;
    vec_each_pointer (test, &session->cases) {
        bool fails = test->known && test->known->status != CASE_SKIP;
        test->stage = known_case_is_held_back(known, test->known) ? CASE_HELD_BACK
                      : fails                                     ? CASE_PENDING
                                                                  : CASE_WAITING;
    }
    run_pending(run);
    vec_each_pointer (test, &session->cases) {
        bool passed = test->stage == CASE_SETTLED && test->status == CASE_PASS && !test->failure;
        if (test->stage == CASE_WAITING || (passed && !known->gates))
            test->stage = CASE_PENDING;
    }
    run_pending(run);
}

static void run_as_given(CaseRun *run) {
    CaseSession *session = &run->session;
    start_cases(run, NULL);
    bool failed = false, died = false;
    vec_each_pointer (test, &session->cases) {
        failed |= test->status >= CASE_FAIL;
        died |= test->status > CASE_FAIL;
    }
    if (failed && !session->ended && !add_listed_cases(session))
        session->incomplete = died;
    run_pending(run);
}

/* Where a pass may be luck, the cases that passed run again, together. */
static void repeat_passes(CaseRun *run) {
    CaseSession *session = &run->session;
    double seconds = session->seconds;
    for (unsigned round = 1; round < session->reruns->policy.passes && !session->ended; round++) {
        vec_each_pointer (test, &session->cases)
            if (test->stage == CASE_SETTLED && test->status == CASE_PASS && !test->failure)
                test->stage = CASE_PENDING;
        if (!session->cases.count)
            start_cases(run, NULL);
        run_pending(run);
    }
    session->seconds = seconds;
}

Reaction case_runs_judge(Task *task, Reruns *reruns, CaseProgram *program, Step *step) {
    ProbeRecord *record = reruns->record;
    CaseRun run = {
        .session = {task, reruns, record, program, record->run->probe->known_cases, .step = step}};
    CaseSession *session = &run.session;
    const char *category = record->suite->units.items[step->unit].name;
    if (known_cases_concern(session->known, category) && add_listed_cases(session))
        run_known_failures_first(&run);
    else
        run_as_given(&run);
    repeat_passes(&run);
    Reaction reaction = session->reaction;
    step->job =
        (JobResult){task_cancelled(task) ? JOB_CANCELLED : JOB_EXITED, .seconds = session->seconds};
    step->failed = session->failed_whole;
    if (!session->ended) {
        step->failed = case_findings_record(session);
        step->skipped = !step->failed && !run.any_passed;
        if (step->skipped && !session->cases.count)
            record_case(record, step, str_or(step->test, path_name(step->target)), CASE_SKIP)
                ->whole_program = true;
        reaction = reruns_add_test(reruns, step);
    }
    session_free(session);
    return reaction;
}
