/* A survey goes in rounds. The first gives all the tests to lit, and each later one gives it those
 * that the observer wants to see again. So the suite is searched a few times, however many tests it
 * has or fails, and lit's parallelism groups hold for reruns too. */
#include "build/suites/lit/lit.h"

#include <unistd.h>

#include "base/str.h"
#include "build/suites/lit/attempt.h"
#include "build/suites/lit/invocation.h"

typedef struct {
    enum { WANTED_NO_MORE, WANTED, WANTED_ALONE } wanted;
    bool running;
    unsigned attempts;
    LitAttempt attempt;
    LitFacts first_facts; /* the observer explains a failure by its first attempt */
    StrList first_cases;
} UnitState;

typedef struct {
    Probing probing;
    const LitSuite *lit;
    bool one_pass_settles;
    size_t log_size, steps_left;
    UnitState *units;
    Task *task;
} Survey;

/* The tests that one machine gets in a round. */
typedef struct {
    Survey *survey;
    LitTests tests;
    bool alone;
} Share;

static size_t unit_of(const Survey *survey, const LitTest *test) {
    return (size_t)(test - survey->lit->tests);
}

/* A pass is made known at once, so that a run that is killed keeps it. Its step follows when lit
 * has said how long it took. */
static void take_announcement(void *self, const LitTest *test, const char *code) {
    Survey *survey = self;
    const Observer *observer = survey->probing.observer;
    UnitState *state = &survey->units[unit_of(survey, test)];
    if (!state->running)
        return;
    lit_attempt_announce(&state->attempt, code);
    if (state->attempts || !lit_attempt_announced_pass(&state->attempt, test))
        return;
    survey->steps_left -= survey->steps_left > 0;
    observer->steps_left(observer->self, survey->steps_left);
    if (survey->one_pass_settles && state->attempt.supported)
        observer->unit_finished(observer->self, unit_of(survey, test));
}

static void take_result(void *self, const LitTest *test, const LitResult *result) {
    Survey *survey = self;
    UnitState *state = &survey->units[unit_of(survey, test)];
    if (state->running)
        lit_attempt_add(&state->attempt, &survey->probing, test, result, survey->log_size);
}

static void report(Task *task, Survey *survey, size_t unit, bool alone) {
    const Observer *observer = survey->probing.observer;
    UnitState *state = &survey->units[unit];
    if (!state->first_facts.outcome && state->attempt.facts.outcome) {
        state->first_facts = state->attempt.facts;
        state->first_cases = state->attempt.cases;
        state->attempt.facts = (LitFacts){0};
        state->attempt.cases = (StrList){0};
    }
    LitAttempt shown = state->attempt;
    shown.facts = state->first_facts;
    shown.cases = state->first_cases;
    Reaction reaction =
        lit_attempt_report(task, &shown, &survey->probing,
                           (Step){.unit = unit, .attempt = state->attempts++, .alone = alone});
    state->wanted = reaction == REACT_RETRY         ? WANTED
                    : reaction == REACT_RETRY_ALONE ? WANTED_ALONE
                                                    : WANTED_NO_MORE;
    if (reaction == REACT_STOP || survey->probing.error->status)
        task_cancel(survey->task);
    else if (state->wanted == WANTED_NO_MORE && !task_cancelled(task))
        observer->unit_finished(observer->self, unit);
}

/* Reports the tests that lit has judged. Returns the first that it never finished, or else the
 * first whose result is missing; NULL if it judged them all. */
static const LitTest *report_all(Task *task, Survey *survey, const LitInvocation *invocation,
                                 bool complete) {
    const LitTest *unfinished = NULL, *unjudged = NULL;
    vec_each_pointer (test, &invocation->tests) {
        UnitState *state = &survey->units[unit_of(survey, test)];
        LitAttempt *attempt = &state->attempt;
        bool judged = attempt->log ? complete
                                   : lit_attempt_announced_pass(attempt, test) ||
                                         (complete && attempt->reported && !attempt->announced);
        if (judged && !task_cancelled(task))
            report(task, survey, unit_of(survey, test), invocation->alone);
        else if (attempt->log)
            unlink(attempt->log);
        unfinished = unfinished || judged || attempt->announced_failure ? unfinished : test;
        unjudged = unjudged || judged ? unjudged : test;
        state->running = false;
        lit_attempt_clear(attempt);
    }
    return unfinished ? unfinished : unjudged;
}

static void run_tests(Task *task, Survey *survey, LitTests tests, bool alone) {
    char *log = suite_new_log(survey->probing.suite, "lit", survey->probing.error);
    if (!log) {
        task_cancel(survey->task);
        return;
    }
    LitInvocation invocation = {survey->probing.suite, tests,      alone, log, survey,
                                take_announcement,     take_result};
    for (size_t i = 0; i < tests.count; i++)
        survey->units[unit_of(survey, tests.items[i])].running = true;
    LitEnd end = lit_invoke(task, &invocation);
    if (end.job.end == JOB_TIMED_OUT && tests.count == 1 && !end.complete) {
        take_result(survey, tests.items[0],
                    &(LitResult){tests.items[0]->full_name, "TIMEOUT", "", end.job.seconds});
        end.complete = true;
    }
    const LitTest *suspect = report_all(task, survey, &invocation, end.complete);
    if (suspect && !task_cancelled(task) && (tests.count == 1 || end.job.end == JOB_BROKEN)) {
        if (end.job.end == JOB_BROKEN)
            error_set(EXIT_INCONCLUSIVE, survey->probing.error, "%s", end.job.problem);
        error_set(EXIT_INCONCLUSIVE, survey->probing.error, "lit left no result for %s; see %s",
                  suspect->full_name, log);
        task_cancel(survey->task);
    } else {
        unlink(log);
    }
    free(log);
    /* It may be what stopped lit. Settling it by itself lets the next round get further. */
    if (suspect && !task_cancelled(task))
        run_tests(task, survey, (LitTests){&suspect, 1, 1}, alone);
}

static void run_share(Task *task, void *argument) {
    const Share *share = argument;
    for (size_t first = 0, count; first < share->tests.count && !task_cancelled(task);
         first += count) {
        count = lit_tests_that_fit(share->tests.items + first, share->tests.count - first);
        run_tests(task, share->survey, (LitTests){share->tests.items + first, count, count},
                  share->alone);
    }
}

static int by_full_name(const void *left, const void *right) {
    return strcmp((*(const LitTest *const *)left)->full_name,
                  (*(const LitTest *const *)right)->full_name);
}

/* Returns whether there was anything to run. */
static bool run_round(Task *task, Survey *survey, bool alone) {
    size_t hosts = alone ? 1 : job_hosts(task), count = 0;
    Share *shares = mem_alloc(hosts, sizeof *shares);
    for (size_t unit = 0; unit < survey->lit->count; unit++) {
        if (survey->units[unit].wanted != (alone ? WANTED_ALONE : WANTED))
            continue;
        Share *share = &shares[count++ % hosts];
        vec_push(&share->tests, &survey->lit->tests[unit]);
    }
    survey->probing.observer->steps_left(survey->probing.observer->self,
                                         survey->steps_left = count);
    for (Share *share = shares; share < shares + hosts && share->tests.count; share++) {
        *share = (Share){survey, share->tests, alone};
        qsort(share->tests.items, share->tests.count, sizeof(const LitTest *), by_full_name);
        task_spawn(task, run_share, share);
    }
    while (task_wait(task)) {
    }
    for (Share *share = shares; share < shares + hosts; share++)
        vec_free(&share->tests);
    free(shares);
    return count > 0;
}

static void run_rounds(Task *task, void *argument) {
    Survey *survey = argument;
    survey->task = task;
    while (!task_cancelled(task) &&
           (run_round(task, survey, false) || run_round(task, survey, true))) {
    }
}

bool lit_survey(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                Error *error) {
    const LitSuite *lit = suite->own;
    Survey survey = {{suite, observer, error},
                     lit,
                     plan->passes <= 1,
                     job_log_size(task),
                     .units = mem_alloc(lit->count, sizeof(UnitState))};
    bitset_each (unit, plan->units)
        survey.units[unit].wanted = WANTED;
    task_call(task, run_rounds, &survey);
    for (UnitState *state = survey.units; state < survey.units + lit->count; state++)
        lit_attempt_clear(&(LitAttempt){.cases = state->first_cases, .facts = state->first_facts});
    free(survey.units);
    return !error->status;
}
