/* A suite's configuration can take seconds to load, so one lit runs a batch of tests. Each of its
 * results then stands for the first attempt of a step, and a rerun is a lit of that test alone. */
#include "build/suites/lit/lit.h"

#include "base/file.h"
#include "base/str.h"
#include "build/process/environment.h"

enum { LARGEST_BATCH = 32, BATCHES_PER_SLOT = 4 };
static const double DEFAULT_TIMEOUT = 3600, STARTUP_SECONDS = 300;

typedef struct {
    Probing probing;
    const LitSuite *lit;
    Task *task;
    Bitset *waiting;
    size_t left, batch;
} Queue;

/* One test, through all its attempts. */
typedef struct {
    const Queue *queue;
    const LitTest *test;
    const cJSON *batched; /* its result in a batch, or NULL */
    char *results;        /* where a lit of its own writes */
    cJSON *facts;
} Trial;

static double time_limit(const Queue *queue) {
    double given = queue->probing.suite->spec.test_timeout;
    return given > 0 ? given : DEFAULT_TIMEOUT;
}

static double job_limit(const Queue *queue, size_t tests) {
    return queue->lit->limits_time ? ceil(time_limit(queue)) * (double)tests + STARTUP_SECONDS
                                   : time_limit(queue);
}

static StrList words_for(const Queue *queue, const Bitset *units) {
    Text filter = {0};
    bitset_each (unit, units) {
        text_add(&filter, filter.length ? "|^" : "--filter=^");
        lit_add_literal(&filter, queue->lit->tests[unit].full_name);
        text_add_char(&filter, '$');
    }
    StrList words = {0};
    strlist_add_all(&words, &queue->lit->command);
    strlist_add_words(&words, "-vv", "-j1", NULL);
    strlist_take(&words, text_take(&filter));
    return words;
}

static void add_supervision(StrList *words, const Queue *queue, const char *results) {
    if (queue->lit->limits_time)
        strlist_take(words, str_format("--timeout=%.0f", ceil(time_limit(queue))));
    strlist_add_words(words, "-o", results, NULL);
}

static const cJSON *result_of(const cJSON *results, const LitTest *test) {
    json_each (result, results)
        if (str_equal(json_text(result, "name"), test->full_name))
            return result;
    return NULL;
}

static void learn_facts(Trial *trial, const char *code, const char *output) {
    if (json_first(trial->facts))
        return;
    json_set_text(trial->facts, "lit", code);
    if (str_equal(code, "XPASS"))
        json_set_text(trial->facts, "advice",
                      "It passes, so its XFAIL mark is stale; remove the mark.");
    char *command = lit_failing_run_line(output);
    if (command && trial->test->folder) {
        Text pasted = {0};
        environment_add_exports(&pasted, &trial->queue->lit->env);
        text_add(&pasted, "cd ");
        text_add_shell_word(&pasted, trial->test->folder);
        text_printf(&pasted, " && %s", command);
        json_set_text(trial->facts, "run_line", pasted.bytes);
        text_free(&pasted);
    }
    free(command);
}

/* In lit's own framing, whether or not the test had a lit to itself. A time limit is told by
 * how the step ended, and the framing would make it two failures. */
static void write_log(Step *step, const Trial *trial, const char *code, const char *output) {
    size_t half = job_log_size(trial->queue->task) / 2, length = strlen(output);
    bool cut = length > 2 * half;
    const char *lead = step->job.end == JOB_TIMED_OUT ? "lit: " : "";
    char *text = str_format("%s%s: %s (1 of 1)\n%.*s%s%s\n", lead, code, trial->test->full_name,
                            (int)(cut ? half : length), output, cut ? "\n[...]\n" : "",
                            cut ? output + length - half : "");
    Error error = {0};
    if (!file_write(step->log, text, &error))
        step->job = job_broken(error.message, "");
    free(text);
}

static void take_result(Trial *trial, Step *step, const cJSON *result) {
    const char *code = json_text_or(result, "code", "UNRESOLVED"),
               *output = json_text_or(result, "output", "");
    step->failed = !str_equal(code, "PASS") && !str_equal(code, "FLAKYPASS") &&
                   !str_equal(code, "XFAIL") && !str_equal(code, "UNSUPPORTED");
    step->job = (JobResult){str_equal(code, "TIMEOUT") ? JOB_TIMED_OUT : JOB_EXITED, step->failed,
                            .seconds = json_number(result, "elapsed", 0)};
    if (!step->failed)
        return;
    bool stale_mark = str_equal(code, "XPASS");
    learn_facts(trial, code, stale_mark ? "" : output);
    write_log(step, trial, code, stale_mark ? "" : output);
}

static bool recall_batch(void *self, Step *step) {
    Trial *trial = self;
    if (step->attempt || !trial->batched)
        return false;
    take_result(trial, step, trial->batched);
    return true;
}

static void read_results(void *self, Step *step) {
    Trial *trial = self;
    cJSON *results = lit_take_results(trial->results);
    const cJSON *result = result_of(results, trial->test);
    if (result) {
        take_result(trial, step, result);
    } else if (step->job.end == JOB_TIMED_OUT) {
        learn_facts(trial, "TIMEOUT", "");
        write_log(step, trial, "TIMEOUT", "");
    } else if (step->job.end != JOB_BROKEN) {
        step->failed = true;
        step->job = job_broken("lit left no result that could be read; see ", step->log);
    }
    cJSON_Delete(results);
}

static Reaction run_test(Task *task, const Queue *queue, size_t unit, const cJSON *batch) {
    const Suite *suite = queue->probing.suite;
    const LitTest *test = &queue->lit->tests[unit];
    Trial trial = {queue, test, result_of(batch, test), job_scratch_file(task), json_object()};
    Bitset *alone = bitset_new(suite->units.count);
    bitset_add(alone, unit);
    StrList words = words_for(queue, alone);
    char *script = strlist_command(&words);
    add_supervision(&words, queue, trial.results);
    StrList cases = {0};
    strlist_add(&cases, test->full_name);
    Step step = {STAGE_RUN,
                 unit,
                 suite->units.items[unit].name,
                 test->source,
                 script,
                 suite->spec.work,
                 &queue->lit->env,
                 .cases = &cases,
                 .facts = trial.facts};
    Reaction reaction = step_run(
        task, &queue->probing, &step, (JobSpec){JOB_TEST, &words, .timeout = job_limit(queue, 1)},
        &(StepHooks){&trial, .after = read_results, .recall = recall_batch});
    free(script);
    strlist_free(&words);
    strlist_free(&cases);
    free(alone);
    cJSON_Delete(trial.facts);
    free(trial.results);
    return reaction;
}

/* NULL if lit did not get to its end; then each test is tried alone. */
static cJSON *run_batch(Task *task, const Queue *queue, const Bitset *units) {
    StrList words = words_for(queue, units);
    char *path = job_scratch_file(task);
    add_supervision(&words, queue, path);
    job_run(task,
            &(JobSpec){JOB_TEST, &words, .folder = queue->probing.suite->spec.work,
                       .env = &queue->lit->env, .timeout = job_limit(queue, bitset_count(units))});
    cJSON *results = lit_take_results(path);
    free(path);
    strlist_free(&words);
    return results;
}

static size_t take_batch(Queue *queue, Bitset *units) {
    size_t count = 0;
    bitset_clear(units);
    for (size_t unit = 0;
         count < queue->batch && (unit = bitset_next(queue->waiting, unit)) < units->size;
         count++) {
        bitset_remove(queue->waiting, unit);
        bitset_add(units, unit);
    }
    return count;
}

static void run_waiting(Task *task, void *argument) {
    Queue *queue = argument;
    const Observer *observer = queue->probing.observer;
    Bitset *units = bitset_new(queue->waiting->size);
    for (size_t count; !task_cancelled(task) && (count = take_batch(queue, units));) {
        cJSON *batch = count > 1 ? run_batch(task, queue, units) : NULL;
        bitset_each (unit, units) {
            if (task_cancelled(task) || run_test(task, queue, unit, batch) == REACT_STOP)
                task_cancel(queue->task);
            else if (!task_cancelled(task))
                observer->unit_finished(observer->self, unit);
            observer->steps_left(observer->self, --queue->left);
        }
        cJSON_Delete(batch);
    }
    free(units);
}

static void run_all(Task *task, void *argument) {
    Queue *queue = argument;
    queue->task = task;
    for (size_t slot = 0; slot < job_slots(task); slot++)
        task_spawn(task, run_waiting, queue);
    while (task_wait(task)) {
    }
}

bool lit_survey(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                Error *error) {
    size_t count = bitset_count(plan->units),
           batch = count / (job_slots(task) * BATCHES_PER_SLOT) + 1;
    Queue queue = {
        {suite, observer, error}, suite->own, NULL,
        bitset_copy(plan->units), count,      batch < LARGEST_BATCH ? batch : LARGEST_BATCH};
    observer->steps_left(observer->self, count);
    task_call(task, run_all, &queue);
    free(queue.waiting);
    return !error->status;
}
