/* In a survey, a program whose framework is known goes to the observer, which starts it as often as
 * its cases need. Any other run is one step. */
#include "build/suites/program.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

static const char LIST_DEVICES[] = "--list-devices";
static const double DEFAULT_TIMEOUT = 3600, DEVICE_CHECK_TIMEOUT = 120;
enum { MOST_DEVICE_LINES = 64 };

/* The attempts of one step. */
typedef struct {
    Task *task;
    Suite *suite;
    const Program *program;
    CaseProgram *cases;
    const StrList *chosen; /* NULL for all cases */
    StrList at_fault;
} Attempts;

/* The shorter of the user's limit and the test's own. Where ctest runs the test, it may extend
 * that. */
static double timeout_of(const SuiteSpec *spec, const TestSpec *test) {
    double own = test ? test->timeout : 0, given = spec->test_timeout;
    own += own > 0 && test->ctest_words.count ? DEFAULT_TIMEOUT : 0;
    return own > 0 && (given <= 0 || own < given) ? own : given > 0 ? given : DEFAULT_TIMEOUT;
}

/* The index of the word after the program, or 0 if the command does not name the program. */
static size_t first_argument_of(const StrList *words, const Program *program) {
    char *wanted = path_absolute(program->path);
    size_t found = 0;
    for (size_t i = 0; i < words->count && !found; i++) {
        char *joined = path_join(program->folder, words->items[i]), *path = path_absolute(joined);
        found = str_equal(path, wanted) ? i + 1 : 0;
        free(path);
        free(joined);
    }
    free(wanted);
    return found;
}

static TestCommand command_of(const Suite *suite, const Program *program) {
    TestCommand command = {.env = suite_run_env(suite)};
    if (program->test) {
        command.words = test_spec_words(program->test);
        if (!program->test->ctest_words.count)
            strlist_add_all(&command.env, &program->test->env);
    } else {
        strlist_add(&command.words, program->path);
    }
    command.first_argument = program->path ? first_argument_of(&command.words, program) : 0;
    if (program->run)
        strlist_add_all(&command.words, &program->run->arguments);
    strlist_add_all(&command.words, &suite->spec.test_arguments);
    return command;
}

static bool ctest_judges_alike(const TestSpec *test, const Framework *framework,
                               const TestCommand *command) {
    vec_each (pattern, &test->skip_patterns)
        if (!framework->skips_alike || !framework->skips_alike(command, *pattern))
            return false;
    TestSpec without_skips = *test;
    without_skips.skip_patterns = (StrList){0};
    return test_spec_is_plain(&without_skips);
}

CaseProgram program_cases(const Suite *suite, const Program *program) {
    const TestSpec *test = program->test;
    TestCommand command = command_of(suite, program);
    const Framework *framework = command.first_argument ? framework_of(program->path) : NULL;
    if (framework && test && !ctest_judges_alike(test, framework, &command))
        framework = NULL;
    CaseProgram cases = case_program_new(framework, command, program->folder);
    cases.timeout = timeout_of(&suite->spec, test);
    cases.case_timeout = suite->spec.case_timeout;
    cases.slots = test ? test->processors : 0;
    cases.skip_code = test && test->has_skip_code ? test->skip_code : 0;
    cases.must_run_cases = test != NULL;
    return cases;
}

static Step step_of(const Program *program, const TestCommand *command) {
    return (Step){STAGE_RUN,
                  program->unit,
                  program->target,
                  .test = program->test ? program->test->name : NULL,
                  .run = program->run ? program->run->name : NULL,
                  .alone = program->test && program->test->alone,
                  .folder = program->folder,
                  .env = &command->env};
}

static Step without_strings(const Step *step) {
    return (Step){STAGE_RUN, step->unit, .job = step->job, .failed = step->failed,
                  .skipped = step->skipped};
}

static void add_backtrace(void *self, const Step *step, JobSpec *job) {
    (void)self;
    job->backtrace = !step->attempt;
}

/* Catch2's console may show a case that is allowed to fail, which the classifier must pass over. */
static void list_excused(Attempts *attempts, const Step *step) {
    if (step->failed && attempts->cases->framework && file_mentions(step->log, "FAILED"))
        case_program_list(attempts->task, attempts->cases);
}

/* A report that hides output is asked for only when it is needed: to time each case, or to name the
 * one in which the attempt before this one died. */
static bool follow_cases(void *self, Step *step) {
    Attempts *attempts = self;
    CaseProgram *cases = attempts->cases;
    if (!cases->framework ||
        (cases->framework->report_hides_output && !step->may_name_case && cases->case_timeout <= 0))
        return false;
    StartRequest request = {attempts->chosen, step->log, step->alone, .dies = true};
    CaseStart start = case_program_start(attempts->task, cases, &request);
    step->job = start.job;
    step->failed = start.failed_as_a_whole || start.job.end == JOB_BROKEN;
    step->may_name_case = false;
    vec_each (outcome, &start.outcomes) {
        step->failed |= outcome->status >= CASE_FAIL;
        if (outcome->status > CASE_FAIL && !attempts->at_fault.count)
            strlist_add(&attempts->at_fault, outcome->name);
    }
    step->skipped = !step->failed && start.ran_no_case;
    case_start_free(&start);
    list_excused(attempts, step);
    return true;
}

static void read_outcome(void *self, Step *step) {
    Attempts *attempts = self;
    const Framework *framework = attempts->cases->framework;
    bool died = step->job.end == JOB_SIGNALLED || step->job.end == JOB_TIMED_OUT;
    step->may_name_case = died && framework && !step->job.truncated && !attempts->at_fault.count;
    if (attempts->program->test) {
        TestOutcome outcome = test_spec_judge(attempts->program->test, &step->job, step->log);
        step->failed = outcome == TEST_FAILED;
        step->skipped = outcome == TEST_SKIPPED;
    } else if (framework && framework->ran_nothing) {
        step->skipped = framework->ran_nothing(&step->job, step->log);
        step->failed &= !step->skipped;
    }
    list_excused(attempts, step);
}

static Reaction run_command(Attempts *attempts, const Probing *probing, const TestCommand *command,
                            Step *step) {
    const Program *program = attempts->program;
    const TestSpec *test = program->test;
    char *line = test && test->ctest_script && !attempts->chosen ? str_dup(test->ctest_script)
                                                                 : strlist_command(&command->words);
    char *script = str_format("%s%s", str_or(program->making, ""), line);
    *step = step_of(program, command);
    step->script = script;
    step->cases = &attempts->at_fault;
    step->excused = &attempts->cases->listing.excused;
    step->of_one_case = attempts->chosen && attempts->chosen->count == 1;
    if (step->of_one_case)
        strlist_add_all(&attempts->at_fault, attempts->chosen);
    JobSpec job = {JOB_TEST, &command->words, .timeout = attempts->cases->timeout,
                   .slots = attempts->cases->slots, .daemons = program->daemons};
    StepHooks hooks = {attempts, add_backtrace, read_outcome, follow_cases};
    Reaction reaction = step_run(attempts->task, probing, step, job, &hooks);
    free(script);
    free(line);
    return reaction;
}

static StrList cases_not_set_aside(Task *task, const Suite *suite, CaseProgram *cases) {
    Map aside = {0};
    StrList rest = {0};
    vec_each (name, &suite->set_aside)
        map_put(&aside, *name, *name);
    vec_each (name, &case_program_list(task, cases)->cases)
        if (!map_get(&aside, *name))
            strlist_add(&rest, *name);
    map_free(&aside, NULL);
    return rest;
}

static Reaction run_as_one_step(Task *task, const Probing *probing, const Program *program,
                                CaseProgram *cases, Step *step) {
    Suite *suite = probing->suite;
    Attempts attempts = {task, suite, program, cases,
                         .chosen = cases->framework ? program->cases : NULL};
    StrList rest = {0};
    if (cases->framework && !attempts.chosen && suite->set_aside.count) {
        rest = cases_not_set_aside(task, suite, cases);
        attempts.chosen = rest.count < cases->listing.cases.count ? &rest : NULL;
    }
    Reaction reaction = REACT_GO_ON;
    *step = (Step){STAGE_RUN, program->unit, .skipped = true};
    if (!attempts.chosen || attempts.chosen->count) {
        /* A long selection is written beside the logs, where a reproducer still finds it. */
        char *unique = job_scratch_file(task),
             *stem = path_join(suite->spec.logs, path_name(unique));
        TestCommand command =
            case_program_command(task, cases, attempts.chosen, stem, probing->error);
        reaction = run_command(&attempts, probing, &command, step);
        test_command_free(&command);
        free(stem);
        free(unique);
    }
    strlist_free(&attempts.at_fault);
    strlist_free(&rest);
    return reaction;
}

static Reaction run_once(Task *task, const Probing *probing, const Program *program, Step *step) {
    const Observer *observer = probing->observer;
    CaseProgram cases = program_cases(probing->suite, program);
    cases.memory = observer->peak_memory(observer->self, STAGE_RUN, program->target);
    *step = step_of(program, &cases.command);
    Reaction reaction = cases.framework && observer->run_cases && program->unit != NO_UNIT
                            ? observer->run_cases(task, observer->self, &cases, step)
                            : run_as_one_step(task, probing, program, &cases, step);
    *step = without_strings(step);
    case_program_free(&cases);
    return reaction;
}

static Reaction run_as_listed(Task *task, const Probing *probing, const Program *program,
                              Step *step) {
    Reaction reaction = REACT_GO_ON;
    bool failed = false;
    *step = (Step){STAGE_RUN, program->unit, .skipped = true};
    vec_each (run, &probing->suite->test_list.runs) {
        if (reaction != REACT_GO_ON || !program->path || !test_run_starts(run, program->path))
            continue;
        Program listed = *program;
        listed.run = run;
        reaction = run_once(task, probing, &listed, step);
        failed |= step->failed;
    }
    step->failed = failed;
    return reaction;
}

static void read_devices(void *self, Step *step) {
    Suite *suite = self;
    char *listing = step->failed ? NULL : file_contents(step->log, MEGABYTES(1)), *cursor = listing;
    for (char *line; suite->devices.count < MOST_DEVICE_LINES && (line = str_next_line(&cursor));)
        if (*str_trim(line))
            strlist_add(&suite->devices, str_trim(line));
    free(listing);
}

static Reaction check_device(Task *task, const Probing *probing, const Program *program,
                             Step *step) {
    TestCommand command = command_of(probing->suite, program);
    strlist_add(&command.words, LIST_DEVICES);
    char *line = strlist_command(&command.words);
    char *script = str_format("%s%s", str_or(program->making, ""), line);
    *step = step_of(program, &command);
    step->script = script;
    step->device_check = true;
    JobSpec job = {
        JOB_TEST, &command.words,
        .timeout = fmin(timeout_of(&probing->suite->spec, program->test), DEVICE_CHECK_TIMEOUT)};
    Reaction reaction =
        step_run(task, probing, step, job, &(StepHooks){probing->suite, .after = read_devices});
    *step = without_strings(step);
    free(script);
    free(line);
    test_command_free(&command);
    return reaction;
}

Reaction program_run(Task *task, const Probing *probing, DeviceCheck *device,
                     const Program *program, Step *step) {
    while (device->checking && !task_cancelled(task))
        task_sleep(task, 0.02);
    bool starts = !program->test || test_spec_is_plain(program->test);
    if (!device->found && starts && !task_cancelled(task) && program->path &&
        file_mentions(program->path, LIST_DEVICES)) {
        device->checking = true;
        Reaction reaction = check_device(task, probing, program, step);
        *device = (DeviceCheck){.found = step_passed(step)};
        if (reaction == REACT_STOP)
            return reaction;
    }
    return probing->suite->test_list.runs.count && !program->run
               ? run_as_listed(task, probing, program, step)
               : run_once(task, probing, program, step);
}
