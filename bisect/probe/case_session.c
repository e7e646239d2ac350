#include "bisect/probe/case_session.h"

#include <unistd.h>

#include "base/file.h"
#include "base/str.h"

char *session_case_name(const CaseSession *session, const char *name) {
    return case_path(session->step->run, name);
}

Case *session_case(CaseSession *session, const char *name) {
    Case *test = map_get(&session->by_name, name);
    if (test)
        return test;
    const ProbeRecord *record = session->record;
    char *full_name = session_case_name(session, name);
    test = mem_alloc(1, sizeof *test);
    *test = (Case){str_dup(name), CASE_PENDING,
                   .known = known_case_find(session->known,
                                            record->suite->units.items[session->step->unit].name,
                                            full_name)};
    free(full_name);
    map_put(&session->by_name, name, test);
    vec_push(&session->cases, test);
    return test;
}

CaseRefs session_cases_at(const CaseSession *session, CaseStage stage) {
    CaseRefs found = {0};
    vec_each_pointer (test, &session->cases)
        if (test->stage == stage)
            vec_push(&found, test);
    return found;
}

void session_free(CaseSession *session) {
    vec_each_pointer (test, &session->cases) {
        case_failure_free(test->failure);
        strlist_free(&test->victims);
        free(test->name);
        free(test);
    }
    vec_each_pointer (process, &session->processes) {
        vec_free(&process->ran);
        free(process);
    }
    vec_free(&session->cases);
    vec_free(&session->processes);
    map_free(&session->by_name, NULL);
}

CaseFailure *case_failure_new(const CaseOutcome *outcome, const SessionStart *started) {
    CaseFailure *failure = mem_alloc(1, sizeof *failure);
    /* How the start ended says nothing of a case that merely failed in the middle of it. */
    bool own_end = started->single || outcome->status > CASE_FAIL;
    *failure = (CaseFailure){outcome->status,
                             own_end ? started->start.job : (JobResult){JOB_EXITED, .code = 1},
                             .output = str_dup(str_or(outcome->output, "")),
                             .out_of_time = own_end && started->start.out_of_time};
    return failure;
}

void case_failure_free(CaseFailure *failure) {
    if (!failure)
        return;
    if (failure->log)
        case_program_remove_log(failure->log);
    free(failure->log);
    free(failure->output);
    strlist_free(&failure->context);
    finding_free(failure->cause);
    free(failure);
}

void case_reopen(Case *test) {
    case_failure_free(test->failure);
    *test = (Case){test->name, CASE_PENDING, .known = test->known, .victims = test->victims};
}

static Finding *classify(CaseSession *session, const char *name, const CaseFailure *failure) {
    Run *run = session->record->run;
    char *scratch = job_scratch_file(session->task);
    StrList names = {0};
    strlist_add(&names, name);
    Step step = {
        STAGE_RUN,       .log = str_or(failure->log, scratch),          .job = failure->job,
        .cases = &names, .excused = &session->program->listing.excused, .of_one_case = true};
    Findings findings = {0};
    if (failure->log || file_write(scratch, failure->output, run->error))
        findings = probe_classify(run, &step);
    Finding *cause = finding_copy(findings_first(&findings));
    findings_free(&findings);
    strlist_free(&names);
    unlink(scratch);
    free(scratch);
    return cause;
}

const Finding *session_classify(CaseSession *session, Case *test) {
    if (!test->failure->cause)
        test->failure->cause = classify(session, test->name, test->failure);
    return test->failure->cause;
}

/* After an illegal address, for one, every later call of the process fails. */
static bool spoils_process(void *self, const CaseOutcome *outcome) {
    CaseFailure failure = {
        CASE_FAIL, {JOB_EXITED, .code = 1}, .output = outcome->output ? outcome->output : ""};
    Finding *cause = classify(self, outcome->name, &failure);
    bool spoils = finding_is(cause, "device-error");
    finding_free(cause);
    return spoils;
}

void session_start_free(SessionStart *started) {
    if (started->log)
        case_program_remove_log(started->log);
    str_set(&started->log, NULL);
    case_start_free(&started->start);
}

static void end_session(CaseSession *session, Reaction reaction) {
    session->ended = true;
    session->reaction = session->record->run->error->status ? REACT_STOP : reaction;
}

/* Returns false if the session has ended. */
static bool check_start(CaseSession *session, const CaseStart *start) {
    ProbeRecord *record = session->record;
    double limit = record->run->probe->max_test_time;
    if (start->job.end == JOB_BROKEN)
        error_set(EXIT_INCONCLUSIVE, record->run->error, "%s", start->job.problem);
    if (run_halted(session->task, record->run))
        end_session(session, REACT_GO_ON);
    else if (start->job.end == JOB_TIMED_OUT && limit > 0 && start->job.seconds >= limit)
        end_session(session, record_too_slow(record, session->step->unit, STAGE_RUN, limit));
    record->seconds += start->job.seconds;
    return !session->ended;
}

static bool start_once(CaseSession *session, StartRequest request, SessionStart *started) {
    ProbeRecord *record = session->record;
    *started = (SessionStart){
        .log = suite_new_log(record->suite, session->step->target, record->run->error),
        .single = request.cases && request.cases->count == 1};
    request.log = started->log;
    request.alone |= session->step->alone;
    if (started->log)
        started->start = case_program_start(session->task, session->program, &request);
    if (check_start(session, &started->start))
        return true;
    session_start_free(started);
    return false;
}

static char *script_for(CaseSession *session, const StrList *cases, const char *log,
                        TestCommand *command) {
    *command = case_program_command(session->task, session->program, cases, log,
                                    session->record->run->error);
    return strlist_command(&command->words);
}

/* Hands the start to the judge of whole programs, which keeps or removes the log of a failure. */
static Reaction judge_start(CaseSession *session, const StartRequest *request, unsigned attempt,
                            bool failed, SessionStart *started) {
    TestCommand command;
    char *script = script_for(session, request->cases, started->log, &command);
    Step step = *session->step;
    step.script = script;
    step.env = &command.env;
    step.log = started->log;
    step.job = started->start.job;
    step.failed = failed;
    step.attempt = attempt;
    step.alone = request->alone;
    Reaction reaction = reruns_judge(session->task, session->reruns, &step);
    if (failed)
        str_set(&started->log, NULL);
    test_command_free(&command);
    free(script);
    return reaction;
}

/* Repeats a start for as long as that judge asks, and leaves the last one in `started`. */
static bool judge_whole(CaseSession *session, StartRequest request, bool counts_time,
                        SessionStart *started) {
    for (unsigned attempt = 0;; attempt++) {
        bool failed =
            started->start.failed_as_a_whole || (counts_time && started->start.out_of_time);
        Reaction reaction = judge_start(session, &request, attempt, failed, started);
        if (reaction != REACT_RETRY && reaction != REACT_RETRY_ALONE) {
            session->failed_whole = reruns_believed(session->reruns, session->step);
            if (reaction == REACT_GO_ON && !session->failed_whole)
                return true;
            end_session(session, reaction);
            session_start_free(started);
            return false;
        }
        request.alone = reaction == REACT_RETRY_ALONE;
        session_start_free(started);
        if (!start_once(session, request, started))
            return false;
    }
}

static StrList names_of(const CaseRefs *cases) {
    StrList names = {0};
    for (size_t i = 0; cases && i < cases->count; i++)
        strlist_add(&names, cases->items[i]->name);
    return names;
}

static bool is_known_to_die(const CaseRefs *cases) {
    const CaseFailure *failure = cases && cases->count == 1 ? cases->items[0]->failure : NULL;
    return failure && cases->items[0]->stage == CASE_DOUBTED && failure->job.end != JOB_EXITED;
}

/* A start that passed can be repeated later, to see whether the device still works. */
static void remember_pass(CaseSession *session, const SessionStart *started) {
    char *script = strlist_command(&session->program->command.words);
    device_remember_pass(session->reruns->device, &(Step){.script = script,
                                                          .folder = session->step->folder,
                                                          .env = &session->program->command.env,
                                                          .job = started->start.job});
    free(script);
}

bool session_start(CaseSession *session, const CaseRefs *cases, bool alone, SessionStart *started) {
    StrList names = names_of(cases);
    StartRequest request = {cases ? &names : NULL, .alone = alone, .dies = is_known_to_die(cases),
                            .spoils_process = spoils_process, .self = session};
    bool ran = !session->ended && start_once(session, request, started) &&
               (!started->start.failed_as_a_whole || judge_whole(session, request, false, started));
    if (ran && !cases && !started->start.ran_no_case)
        remember_pass(session, started);
    strlist_free(&names);
    return ran;
}

void session_judge_too_long(CaseSession *session, const CaseRefs *cases) {
    StrList names = names_of(cases);
    StartRequest request = {&names, .alone = true};
    SessionStart started;
    if (start_once(session, request, &started) &&
        (!started.start.out_of_time || judge_whole(session, request, true, &started)))
        session_start_free(&started);
    strlist_free(&names);
}

void session_observe(CaseSession *session, Case *test, const CaseOutcome *outcome,
                     SessionStart *started) {
    bool failed = outcome->status >= CASE_FAIL;
    session->reruns->device->any_passed |= outcome->status == CASE_PASS;
    JobResult share = {.ran_alone = started->start.job.ran_alone,
                       .seconds = started->single ? started->start.job.seconds : 0};
    doubt_count(&session->reruns->policy, &test->tally, failed, &share);
    test->status = outcome->status;
    if (!failed || (test->failure && test->failure->log && !started->single))
        return;
    case_failure_free(test->failure);
    test->failure = case_failure_new(outcome, started);
    if (started->single) {
        test->failure->log = started->log;
        started->log = NULL;
    }
}

/* Observes the cases that were asked for, and leaves in `rest` those that the start did not get to.
 * Returns whether it got to any. */
static bool observe_asked(CaseSession *session, CaseRefs *rest, SessionStart *started) {
    vec_each_pointer (test, rest)
        test->asked = true;
    vec_each (outcome, &started->start.outcomes) {
        Case *test = map_get(&session->by_name, outcome->name);
        /* Cases may share a name, or be repeated. A failure of any of them counts. */
        bool worse = test && test->failure && outcome->status > test->status &&
                     outcome->status >= CASE_FAIL && test->stage != CASE_SETTLED;
        if (test && (test->asked || worse))
            session_observe(session, test, outcome, started);
        if (test)
            test->asked = false;
    }
    size_t before = rest->count;
    rest->count = 0;
    for (size_t i = 0; i < before; i++) {
        if (rest->items[i]->asked)
            rest->items[rest->count++] = rest->items[i];
        rest->items[i]->asked = false;
    }
    return rest->count < before;
}

void session_rerun(CaseSession *session, const CaseRefs *cases, bool alone) {
    CaseRefs rest = {0};
    vec_each_pointer (test, cases)
        vec_push(&rest, test);
    SessionStart started;
    for (bool progress = true;
         progress && rest.count && session_start(session, &rest, alone, &started);) {
        progress = observe_asked(session, &rest, &started);
        session_start_free(&started);
    }
    /* A case that cannot be selected by its name has only its first run to speak for it. */
    vec_each_pointer (test, &rest) {
        test->tally.believed = test->tally.failures > 0 && !session->ended;
        test->stage = CASE_SETTLED;
    }
    vec_free(&rest);
}

static void write_log(CaseSession *session, CaseFailure *failure) {
    Error *error = session->record->run->error;
    failure->log = suite_new_log(session->record->suite, session->step->target, error);
    if (failure->log && !file_write(failure->log, failure->output, error))
        str_set(&failure->log, NULL);
}

void failure_step_make(CaseSession *session, Case *test, FailureStep *made) {
    CaseFailure *failure = test->failure;
    *made = (FailureStep){.step = *session->step};
    if (!failure->log)
        write_log(session, failure);
    if (!failure->log)
        return;
    const StrList *context = &failure->context;
    strlist_add(&made->name, context->count ? context->items[context->count - 1] : test->name);
    made->script =
        script_for(session, context->count ? context : &made->name, failure->log, &made->command);
    made->step.script = made->script;
    made->step.env = &made->command.env;
    made->step.log = failure->log;
    made->step.job = failure->job;
    made->step.cases = &made->name;
    made->step.excused = &session->program->listing.excused;
    made->step.failed = made->step.alone = made->step.of_one_case = true;
}

void failure_step_free(FailureStep *made) {
    test_command_free(&made->command);
    strlist_free(&made->name);
    free(made->script);
}
