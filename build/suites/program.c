#include "build/suites/program.h"

#include <unistd.h>

#include "base/file.h"
#include "base/str.h"
#include "build/frameworks/catch2.h"

static const char LIST_DEVICES[] = "--list-devices";
static const double DEFAULT_TIMEOUT = 3600, DEVICE_CHECK_TIMEOUT = 120;
enum { MOST_DEVICE_LINES = 64 };

typedef struct {
    Task *task;
    Suite *suite;
    const Program *program;
    StrList words, reporting_words, cases, excused;
    bool listed;
    char *report;
} Attempts;

/* The XML reporter buffers a case's output. It loses that output in a crash, and takes unlimited
 * memory for a noisy case. So it is added only to the rerun of a crash or hang with a small log. */
static void add_case_reporter(void *self, const Step *step, JobSpec *job) {
    Attempts *attempts = self;
    job->backtrace = !step->attempt;
    if (!step->may_name_case)
        return;
    str_set(&attempts->report, str_format("%s.xml", step->log));
    strlist_free(&attempts->reporting_words);
    strlist_add_all(&attempts->reporting_words, &attempts->words);
    catch2_add_report_arguments(&attempts->reporting_words, attempts->report);
    job->words = &attempts->reporting_words;
}

static void forget_report(Attempts *attempts) {
    if (attempts->report)
        unlink(attempts->report);
    str_set(&attempts->report, NULL);
}

static void read_outcome(void *self, Step *step) {
    Attempts *attempts = self;
    char *name = attempts->report ? catch2_last_case(attempts->report) : NULL;
    if (name)
        strlist_take(&attempts->cases, name);
    forget_report(attempts);
    bool died = step->job.end == JOB_SIGNALLED || step->job.end == JOB_TIMED_OUT;
    step->may_name_case = died && !step->job.truncated && !attempts->cases.count &&
                          catch2_is_program(attempts->program->path);
    const TestSpec *test = attempts->program->test;
    if (test) {
        TestOutcome outcome = test_spec_judge(test, &step->job, step->log);
        step->failed = outcome == TEST_FAILED;
        step->skipped = outcome == TEST_SKIPPED;
    } else if (catch2_ran_nothing(&step->job, step->log)) {
        step->failed = false;
    }
    if (!step->failed || attempts->listed || !file_mentions(step->log, "FAILED") ||
        !catch2_is_program(attempts->program->path))
        return;
    attempts->listed = true;
    attempts->excused =
        catch2_list_cases(attempts->task,
                          (JobSpec){JOB_TEST, &attempts->words, .folder = step->folder,
                                    .env = step->env, .timeout = DEVICE_CHECK_TIMEOUT},
                          true);
}

static void read_devices(void *self, Step *step) {
    Suite *suite = ((Attempts *)self)->suite;
    char *listing = step->failed ? NULL : file_contents(step->log, MEGABYTES(1)), *cursor = listing;
    for (char *line; suite->devices.count < MOST_DEVICE_LINES && (line = str_next_line(&cursor));)
        if (*str_trim(line))
            strlist_add(&suite->devices, str_trim(line));
    free(listing);
}

/* The shorter of the user's limit and the test's own. */
static double timeout_of(const SuiteSpec *spec, const TestSpec *test) {
    double own = test ? test->timeout : 0, given = spec->test_timeout;
    return own > 0 && (given <= 0 || own < given) ? own : given > 0 ? given : DEFAULT_TIMEOUT;
}

static Reaction run_once(Task *task, const Probing *probing, const Program *program, Step *step) {
    const SuiteSpec *spec = &probing->suite->spec;
    Attempts attempts = {task, probing->suite, .program = program};
    const TestSpec *test = program->test;
    if (test)
        attempts.words = test_spec_words(test);
    else
        strlist_add(&attempts.words, program->path);
    strlist_add_all(&attempts.words, &spec->test_arguments);
    if (step->device_check)
        strlist_add(&attempts.words, LIST_DEVICES);
    else if (program->arguments)
        strlist_add_all(&attempts.words, program->arguments);
    if (program->only_case)
        strlist_add(&attempts.cases, program->only_case);
    StrList env = suite_run_env(probing->suite);
    if (test)
        strlist_add_all(&env, &test->env);
    bool through_ctest = test && test->ctest_script && !step->device_check;
    char *command = through_ctest ? str_dup(test->ctest_script) : strlist_command(&attempts.words);
    char *script = str_format("%s%s", program->making ? program->making : "", command);
    *step = (Step){STAGE_RUN,
                   program->unit,
                   program->target,
                   .test = test ? test->name : NULL,
                   .alone = test && test->alone,
                   .script = script,
                   .folder = program->folder,
                   .env = &env,
                   .cases = &attempts.cases,
                   .excused = &attempts.excused,
                   .device_check = step->device_check};
    JobSpec job = {JOB_TEST, &attempts.words, .timeout = timeout_of(spec, test),
                   .slots = test ? test->processors : 0};
    StepHooks hooks = {&attempts, add_case_reporter, .after = read_outcome};
    if (step->device_check) {
        hooks = (StepHooks){&attempts, .after = read_devices};
        job.timeout = job.timeout < DEVICE_CHECK_TIMEOUT ? job.timeout : DEVICE_CHECK_TIMEOUT;
    }
    Reaction reaction = step_run(task, probing, step, job, &hooks);
    *step = (Step){STAGE_RUN, program->unit, .job = step->job, .failed = step->failed,
                   .skipped = step->skipped};
    forget_report(&attempts);
    free(script);
    free(command);
    strlist_free(&env);
    strlist_free(&attempts.words);
    strlist_free(&attempts.reporting_words);
    strlist_free(&attempts.cases);
    strlist_free(&attempts.excused);
    return reaction;
}

Reaction program_run(Task *task, const Probing *probing, DeviceCheck *device,
                     const Program *program, Step *step) {
    while (device->checking && !task_cancelled(task))
        task_sleep(task, 0.02);
    bool starts = !program->test || test_spec_is_plain(program->test);
    if (!device->found && starts && !task_cancelled(task) &&
        file_mentions(program->path, LIST_DEVICES)) {
        device->checking = true;
        *step = (Step){.device_check = true};
        Reaction reaction = run_once(task, probing, program, step);
        *device = (DeviceCheck){.found = step_passed(step)};
        if (reaction == REACT_STOP)
            return reaction;
    }
    *step = (Step){0};
    return run_once(task, probing, program, step);
}
