/* A suite's configuration can take seconds to load, so one lit runs a batch of tests. Each of its
 * results then stands for the first attempt of a step, and a rerun is a lit of that test alone. */
#include "build/suites/lit/lit.h"

#include "base/file.h"
#include "base/str.h"
#include "build/process/environment.h"
#include "build/suites/unit_queue.h"

enum { LARGEST_BATCH = 32, BATCHES_PER_SLOT = 4 };
static const double DEFAULT_TIMEOUT = 3600, STARTUP_SECONDS = 300;

typedef struct {
    Probing probing;
    const LitSuite *lit;
    uint64_t log_size;
} Survey;

/* One test, through all its attempts. */
typedef struct {
    const Survey *survey;
    const LitTest *test;
    const LitResult *batched; /* its result in a batch, or NULL */
    char *results;            /* where a lit of its own writes */
    LitFacts facts;
} TestRun;

static double time_limit(const Survey *survey) {
    double given = survey->probing.suite->spec.test_timeout;
    return given > 0 ? given : DEFAULT_TIMEOUT;
}

static double job_limit(const Survey *survey, size_t tests) {
    return survey->lit->limits_time ? ceil(time_limit(survey)) * (double)tests + STARTUP_SECONDS
                                    : time_limit(survey);
}

static StrList words_for(const Survey *survey, const size_t *units, size_t count) {
    Text filter = {0};
    for (const size_t *unit = units; unit < units + count; unit++) {
        text_add(&filter, filter.length ? "|^" : "--filter=^");
        lit_add_literal(&filter, survey->lit->tests[*unit].full_name);
        text_add_char(&filter, '$');
    }
    StrList words = {0};
    strlist_add_all(&words, &survey->lit->command);
    strlist_add_words(&words, "-vv", "-j1", NULL);
    strlist_take(&words, text_take(&filter));
    return words;
}

static void add_supervision(StrList *words, const Survey *survey, const char *results) {
    if (survey->lit->limits_time)
        strlist_take(words, str_format("--timeout=%.0f", ceil(time_limit(survey))));
    strlist_add_words(words, "-o", results, NULL);
}

static const LitResult *result_of(const LitResults *results, const LitTest *test) {
    vec_each (result, results)
        if (str_equal(result->name, test->full_name))
            return result;
    return NULL;
}

static void record_facts(TestRun *run, const char *code, const char *output) {
    if (run->facts.outcome)
        return;
    run->facts.outcome = str_dup(code);
    if (str_equal(code, "XPASS"))
        run->facts.advice = str_dup("It passes, so its XFAIL mark is stale; remove the mark.");
    char *command = lit_failing_run_line(output);
    if (command && run->test->folder) {
        Text pasted = {0};
        environment_add_exports(&pasted, &run->survey->lit->env);
        text_add(&pasted, "cd ");
        text_add_shell_word(&pasted, run->test->folder);
        text_printf(&pasted, " && %s", command);
        run->facts.run_line = text_take(&pasted);
    }
    free(command);
}

/* Writes the log as lit would print it for this test alone. The classifier learns of a time-out
 * from the step, so the heading then gets a prefix that keeps it from counting as a second failure.
 */
static void write_log(Step *step, const TestRun *run, const char *code, const char *output) {
    size_t half = run->survey->log_size / 2, length = strlen(output);
    bool cut = length > 2 * half;
    const char *prefix = step->job.end == JOB_TIMED_OUT ? "lit: " : "";
    char *text = str_format("%s%s: %s (1 of 1)\n%.*s%s%s\n", prefix, code, run->test->full_name,
                            (int)(cut ? half : length), output, cut ? "\n[...]\n" : "",
                            cut ? output + length - half : "");
    Error error = {0};
    if (!file_write(step->log, text, &error))
        step->job = job_broken(error.message, "");
    free(text);
}

static void take_result(TestRun *run, Step *step, const LitResult *result) {
    const char *code = result->code, *output = result->output;
    step->failed = !str_equal(code, "PASS") && !str_equal(code, "FLAKYPASS") &&
                   !str_equal(code, "XFAIL") && !str_equal(code, "UNSUPPORTED");
    step->job = (JobResult){str_equal(code, "TIMEOUT") ? JOB_TIMED_OUT : JOB_EXITED, step->failed,
                            .seconds = result->seconds};
    if (!step->failed)
        return;
    bool stale_mark = str_equal(code, "XPASS");
    record_facts(run, code, stale_mark ? "" : output);
    write_log(step, run, code, stale_mark ? "" : output);
}

static bool recall_batch(void *self, Step *step) {
    TestRun *run = self;
    if (step->attempt || !run->batched)
        return false;
    take_result(run, step, run->batched);
    return true;
}

static void read_results(void *self, Step *step) {
    TestRun *run = self;
    LitResults results = lit_results_take(run->results);
    const LitResult *result = result_of(&results, run->test);
    if (result) {
        take_result(run, step, result);
    } else if (step->job.end == JOB_TIMED_OUT) {
        record_facts(run, "TIMEOUT", "");
        write_log(step, run, "TIMEOUT", "");
    } else if (step->job.end != JOB_BROKEN) {
        step->failed = true;
        step->job = job_broken("lit left no result that could be read; see ", step->log);
    }
    lit_results_free(&results);
}

static Reaction run_test(Task *task, const Survey *survey, size_t unit, const LitResults *batch) {
    const Suite *suite = survey->probing.suite;
    const LitTest *test = &survey->lit->tests[unit];
    TestRun run = {survey, test, result_of(batch, test), .results = job_scratch_file(task)};
    StrList words = words_for(survey, &unit, 1);
    char *script = strlist_command(&words);
    add_supervision(&words, survey, run.results);
    StrList cases = {0};
    strlist_add(&cases, test->full_name);
    Step step = {STAGE_RUN,
                 unit,
                 suite->units.items[unit].name,
                 test->source,
                 script,
                 suite->spec.work,
                 &survey->lit->env,
                 .cases = &cases,
                 .lit = &run.facts};
    Reaction reaction = step_run(task, &survey->probing, &step,
                                 (JobSpec){JOB_TEST, &words, .timeout = job_limit(survey, 1)},
                                 &(StepHooks){&run, .after = read_results, .recall = recall_batch});
    free(script);
    strlist_free(&words);
    strlist_free(&cases);
    free(run.facts.outcome);
    free(run.facts.advice);
    free(run.facts.run_line);
    free(run.results);
    return reaction;
}

/* Empty if lit did not get to its end; then each test is tried alone. */
static LitResults run_batch(Task *task, const Survey *survey, const size_t *units, size_t count) {
    StrList words = words_for(survey, units, count);
    char *path = job_scratch_file(task);
    add_supervision(&words, survey, path);
    job_run(task, &(JobSpec){JOB_TEST, &words, .folder = survey->probing.suite->spec.work,
                             .env = &survey->lit->env, .timeout = job_limit(survey, count)});
    LitResults results = lit_results_take(path);
    free(path);
    strlist_free(&words);
    return results;
}

static void run_tests(Task *task, UnitQueue *queue, const size_t *units, size_t count, void *self) {
    const Survey *survey = self;
    LitResults batch = count > 1 ? run_batch(task, survey, units, count) : (LitResults){0};
    for (const size_t *unit = units; unit < units + count; unit++)
        unit_queue_done(queue, *unit,
                        task_cancelled(task) ? REACT_STOP : run_test(task, survey, *unit, &batch));
    lit_results_free(&batch);
}

bool lit_survey(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                Error *error) {
    size_t batch = bitset_count(plan->units) / (job_slots(task) * BATCHES_PER_SLOT) + 1;
    Survey survey = {{suite, observer, error}, suite->own, job_log_size(task)};
    unit_queue_run(task, observer, plan->units, batch < LARGEST_BATCH ? batch : LARGEST_BATCH,
                   run_tests, &survey);
    return !error->status;
}
