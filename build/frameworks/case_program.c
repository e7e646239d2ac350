/* One task runs the job while another reads its output as it comes, and times the running case. A
 * start of a single case needs no such clock: it gets the case's limit as its own, so that the
 * supervisor adds a backtrace of the hang. */
#include "build/frameworks/case_program.h"

#include <math.h>
#include <unistd.h>

#include "base/quantity.h"
#include "base/str.h"
#include "build/frameworks/case_stream.h"

static const double POLL_SECONDS = 0.05;
/* A longer gap between two polls means that we were suspended, and most likely the test too. */
static const double LONGEST_GAP = 2;

typedef struct {
    CaseProgram *program;
    const StartRequest *request;
    JobSpec spec;
    JobResult job;
    Task *job_task;
    CaseStream stream;
    size_t checked; /* the outcomes that are known not to spoil the process */
    double seconds, case_seconds;
    enum { NOT_STOPPED, STOPPED_AT_HANG, STOPPED_AS_SPOILT } stopped;
} Watch;

CaseProgram case_program_new(const Framework *framework, TestCommand command, const char *folder) {
    if (framework && framework->fix_order)
        framework->fix_order(&command);
    return (CaseProgram){framework, command, .folder = folder};
}

void case_program_free(CaseProgram *program) {
    test_command_free(&program->command);
    case_listing_free(&program->listing);
}

const CaseListing *case_program_list(Task *task, CaseProgram *program) {
    if (!program->listed)
        program->framework->list(&(Query){task, program->folder}, &program->command,
                                 &program->listing);
    program->listed = true;
    return &program->listing;
}

static char *selection_file(const char *log) {
    return str_format("%s.cases", log);
}

TestCommand case_program_command(Task *task, CaseProgram *program, const StrList *cases,
                                 const char *log, Error *error) {
    const Framework *framework = program->framework;
    if (framework && (framework->needs_listing || (cases && cases->count > MOST_NAMED_ONE_BY_ONE)))
        case_program_list(task, program);
    TestCommand command = test_command_copy(&program->command);
    char *file = selection_file(log);
    if (framework && cases)
        framework->select(&command, &program->listing, cases, file, error);
    free(file);
    return command;
}

void case_program_remove_log(const char *log) {
    char *file = selection_file(log);
    unlink(file);
    unlink(log);
    free(file);
}

static bool is_single(const StartRequest *request) {
    return request->cases && request->cases->count == 1;
}

/* Drops what came after the first case that spoilt the process. */
static bool check_spoilt(Watch *watch) {
    const StartRequest *request = watch->request;
    CaseReader *reader = &watch->stream.reader;
    while (request->spoils_process && !is_single(request) &&
           watch->checked < reader->outcomes.count) {
        const CaseOutcome *outcome = &reader->outcomes.items[watch->checked++];
        if (outcome->status == CASE_FAIL && request->spoils_process(request->self, outcome)) {
            case_outcomes_truncate(&reader->outcomes, watch->checked);
            watch->stopped = STOPPED_AS_SPOILT;
            return true;
        }
    }
    return false;
}

static bool check_hang(Watch *watch) {
    CaseReader *reader = &watch->stream.reader;
    double limit = watch->program->case_timeout;
    if (!reader->running || reader->garbled || limit <= 0 || watch->case_seconds < limit ||
        is_single(watch->request))
        return false;
    case_reader_end(reader, CASE_TIMEOUT);
    watch->stopped = STOPPED_AT_HANG;
    return true;
}

/* It grows with each start and each end of a case. */
static size_t progress_of(const CaseReader *reader) {
    return 2 * reader->outcomes.count + (reader->running != NULL);
}

/* The console appears when the job starts, which may be long after it asked to. */
static void count_time(Watch *watch, size_t progress_before, double gap) {
    size_t progress = progress_of(&watch->stream.reader);
    watch->seconds += watch->stream.console.file >= 0 ? gap : 0;
    watch->case_seconds = progress == progress_before ? watch->case_seconds + gap : 0;
    if (progress && !progress_before)
        watch->program->startup_seconds = fmax(watch->program->startup_seconds, watch->seconds);
}

static void follow(Task *task, void *argument) {
    Watch *watch = argument;
    for (double last = clock_now(); !task_cancelled(task);) {
        size_t progress = progress_of(&watch->stream.reader);
        bool more = case_stream_read(&watch->stream);
        count_time(watch, progress, fmin(clock_now() - last, LONGEST_GAP));
        last = clock_now();
        if (check_spoilt(watch) || check_hang(watch)) {
            if (watch->job_task)
                task_cancel(watch->job_task);
            return;
        }
        task_sleep(task, more ? 0.001 : POLL_SECONDS);
    }
}

static void run_job(Task *task, void *argument) {
    Watch *watch = argument;
    watch->job = job_run(task, &watch->spec);
    watch->job_task = NULL;
}

static void run_and_follow(Task *task, void *argument) {
    Watch *watch = argument;
    watch->job_task = task_spawn(task, run_job, watch);
    task_spawn(task, follow, watch);
    while (watch->job_task)
        task_wait(task);
    task_cancel(task);
    task_wait(task);
}

static double time_limit(const CaseProgram *program, const StartRequest *request) {
    double of_case = program->case_timeout + 2 * program->startup_seconds;
    bool shorter = program->timeout <= 0 || of_case < program->timeout;
    return is_single(request) && program->case_timeout > 0 && shorter ? of_case : program->timeout;
}

static CaseStatus status_of_end(const JobResult *job) {
    if (job->end == JOB_EXITED)
        return job->code ? CASE_FAIL : CASE_PASS;
    return job->end == JOB_TIMED_OUT ? CASE_TIMEOUT : CASE_CRASH;
}

/* Gives the program's death to the case that was running, if any. Returns whether one was. Catch2
 * reports a fatal signal itself, also the one with which we end it at a time limit. */
static bool blame_running_case(CaseReader *reader, const JobResult *job) {
    case_reader_end(reader, CASE_CRASH);
    CaseOutcomes *outcomes = &reader->outcomes;
    CaseOutcome *last = outcomes->count ? &outcomes->items[outcomes->count - 1] : NULL;
    if (!last || last->status != CASE_CRASH)
        return false;
    last->status = job->end == JOB_TIMED_OUT ? CASE_TIMEOUT : CASE_CRASH;
    return true;
}

static bool any_failed(const CaseOutcomes *outcomes) {
    vec_each (outcome, outcomes)
        if (outcome->status >= CASE_FAIL)
            return true;
    return false;
}

/* For a program that ended by itself, or at the limit of its job. */
static void explain_end(Watch *watch, CaseStart *start) {
    CaseReader *reader = &watch->stream.reader;
    const JobResult *job = &watch->job;
    if (reader->garbled) {
        case_outcomes_truncate(&reader->outcomes, 0);
        start->failed_as_a_whole = !job_passed(job);
    } else if (blame_running_case(reader, job)) {
        start->out_of_time =
            job->end == JOB_TIMED_OUT && !is_single(watch->request) &&
            watch->case_seconds - (watch->seconds - job->seconds) < job->seconds / 2;
    } else if (job_passed(job)) { /* the exit status has the last word, as it has for ctest */
        vec_each (outcome, &reader->outcomes)
            outcome->status = outcome->status == CASE_FAIL ? CASE_PASS : outcome->status;
    } else if (job->end == JOB_EXITED) {
        start->failed_as_a_whole = job->code && !any_failed(&reader->outcomes);
    } else {
        start->failed_as_a_whole = true;
    }
}

static void conclude(Watch *watch, bool reported, CaseStart *start) {
    CaseReader *reader = &watch->stream.reader;
    if (!watch->stopped) {
        case_stream_finish(&watch->stream);
        check_spoilt(watch);
    }
    if (watch->stopped) {
        bool hung = watch->stopped == STOPPED_AT_HANG;
        start->job = (JobResult){hung ? JOB_TIMED_OUT : JOB_EXITED, .code = !hung,
                                 .seconds = watch->seconds, .ran_alone = watch->job.ran_alone};
    } else if (reported) {
        explain_end(watch, start);
    } else {
        case_reader_begin(reader, watch->request->cases->items[0]);
        case_reader_end(reader, status_of_end(&watch->job));
    }
    start->ran_no_case = reader->complete && !reader->garbled && !reader->outcomes.count;
    start->outcomes = reader->outcomes;
    reader->outcomes = (CaseOutcomes){0};
    start->device = str_dup(reader->device);
}

static CaseStart run_command(Task *task, CaseProgram *program, const StartRequest *request,
                             TestCommand *command) {
    const Framework *framework = program->framework;
    Watch watch = {program, request, .stream = case_stream_open(task, framework, request->log)};
    watch.stream.reader.names = &program->listing.cases;
    bool reported = !(request->dies && is_single(request) && framework->report_hides_output);
    if (reported)
        framework->add_report(command, watch.stream.report.path);
    watch.spec = (JobSpec){JOB_TEST,
                           &command->words,
                           .folder = program->folder,
                           .env = &command->env,
                           .log = watch.stream.console.path,
                           .whole_log = true,
                           .timeout = time_limit(program, request),
                           .slots = program->slots,
                           .memory = program->memory,
                           .alone = request->alone,
                           .backtrace = true};
    task_call(task, run_and_follow, &watch);
    CaseStart start = {.job = watch.job};
    if (task_cancelled(task))
        start.job.end = JOB_CANCELLED;
    else if (watch.job.end != JOB_BROKEN)
        conclude(&watch, reported, &start);
    case_stream_close(&watch.stream);
    if (watch.stream.log.failure)
        start.job = job_broken("cannot write a test's log: ", strerror(watch.stream.log.failure));
    return start;
}

static bool only_says_skipped(const CaseProgram *program, const StartRequest *request,
                              const JobResult *job) {
    if (job->end == JOB_EXITED && job->code == program->skip_code)
        return true;
    return (request->cases || !program->must_run_cases) && program->framework->ran_nothing &&
           program->framework->ran_nothing(job, request->log);
}

CaseStart case_program_start(Task *task, CaseProgram *program, const StartRequest *request) {
    Error error = {0};
    TestCommand command = case_program_command(task, program, request->cases, request->log, &error);
    CaseStart start = error.status ? (CaseStart){.job = job_broken(error.message, "")}
                                   : run_command(task, program, request, &command);
    if (start.failed_as_a_whole && only_says_skipped(program, request, &start.job)) {
        start.failed_as_a_whole = false;
        start.ran_no_case = true;
    }
    test_command_free(&command);
    return start;
}

void case_start_free(CaseStart *start) {
    case_outcomes_free(&start->outcomes);
    str_set(&start->device, NULL);
}
