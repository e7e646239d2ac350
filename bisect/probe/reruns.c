/* The runs of one test program. A failure is rerun before it is believed. If the program then
 * passes, more runs measure its rate: it is flaky once it has failed twice, and a failure that
 * never comes again is only mentioned. */
#include <unistd.h>

#include "base/str.h"
#include "bisect/probe/judge.h"

enum { RUNS_FOR_A_RATE = 5, MOST_RUNS = 10, FEWEST_RUNS = 3, CASCADE = 3 };
static const double LONGEST_RERUNS_SECONDS = 600;

typedef struct {
    unsigned runs, failures;
    double seconds;
    char *first_log; /* of the first failure, which ran without the extras of a rerun */
    JobResult first_job;
    bool device_error;
} Trial;

void trial_free(void *trial) {
    free(((Trial *)trial)->first_log);
    free(trial);
}

static Trial *trial_of(Judge *judge, const Step *step) {
    Trial *trial = map_get(&judge->trials, step->target);
    if (!trial)
        map_put(&judge->trials, step->target, trial = mem_alloc(1, sizeof *trial));
    if (!step->attempt) {
        free(trial->first_log);
        *trial = (Trial){0};
    }
    return trial;
}

static Reaction note_failure(Judge *judge, Trial *trial, const Step *step) {
    cJSON *findings = probe_classify(judge->run, step);
    Reaction reaction = judge_machine(judge, step, json_first(findings));
    if (reaction == REACT_GO_ON && trial->failures++) {
        unlink(step->log);
    } else if (reaction == REACT_GO_ON) {
        trial->first_log = str_dup(step->log);
        trial->first_job = step->job;
        trial->device_error = str_equal(json_text(json_first(findings), "class"), "device-error");
    }
    cJSON_Delete(findings);
    return reaction;
}

static bool wants_another_run(const Judge *judge, const Trial *trial) {
    if (!trial->failures)
        return trial->runs < judge->plan->passes;
    if (judge->run->options->flaky && !judge->plan->passes)
        return false; /* a search that repeats its own probes takes a failure as proof */
    if (trial->failures == trial->runs)
        return trial->runs < 2;
    if (trial->runs >= FEWEST_RUNS && trial->seconds > LONGEST_RERUNS_SECONDS)
        return false;
    return trial->runs < (trial->failures > 1 ? RUNS_FOR_A_RATE : MOST_RUNS);
}

static void add_rate(cJSON *finding, const Trial *trial) {
    if (!finding || trial->failures == trial->runs)
        return;
    json_set_number(json_object_at(finding, "flaky"), "failures", trial->failures);
    json_set_number(json_object_at(finding, "flaky"), "runs", trial->runs);
}

static Reaction acquit(Judge *judge, const Step *step) {
    UnitRecord *record = &judge->units[step->unit];
    double limit = judge->run->options->max_test_time;
    judge->failures_in_a_row = 0;
    record->test_seconds += step->job.seconds;
    return limit > 0 && record->test_seconds > limit
               ? judge_too_slow(judge, step->unit, STAGE_RUN, limit)
               : REACT_GO_ON;
}

static void note_stumble(Judge *judge, const Trial *trial, const Step *first) {
    UnitRecord *record = &judge->units[first->unit];
    cJSON *findings = probe_explain(judge->run, first);
    cJSON_Delete(record->stumble);
    record->stumble = cJSON_DetachItemFromArray(findings, 0);
    add_rate(record->stumble, trial);
    cJSON_Delete(findings);
}

static Reaction convict(Task *task, Judge *judge, const Trial *trial, const Step *first) {
    UnitRecord *record = &judge->units[first->unit];
    bool doubtful = trial->device_error || ++judge->failures_in_a_row % CASCADE == 0;
    if (doubtful && !device_still_works(task, judge))
        return task_cancelled(task)
                   ? REACT_GO_ON
                   : judge_broken(judge, first,
                                  "a test that had passed fails now, so the machine is at fault");
    record->provisional |= trial->device_error && !judge->canaries[CANARY_FIRST].script;
    record->test_seconds += first->job.seconds;
    add_rate(judge_blame(judge, first), trial);
    return judge->run->options->all_errors ? REACT_GO_ON : REACT_DROP_UNIT;
}

static bool met_time_allowance(const Judge *judge, const Step *step) {
    double limit = judge->run->options->max_test_time;
    return step->job.end == JOB_TIMED_OUT && limit > 0 && step->job.seconds >= limit;
}

Reaction trial_judge(Task *task, Judge *judge, const Step *step) {
    Trial *trial = trial_of(judge, step);
    if (met_time_allowance(judge, step))
        return judge_too_slow(judge, step->unit, STAGE_RUN, judge->run->options->max_test_time);
    Reaction reaction = step->failed ? note_failure(judge, trial, step) : REACT_GO_ON;
    if (reaction != REACT_GO_ON)
        return reaction;
    trial->runs++;
    trial->seconds += step->job.seconds;
    if (wants_another_run(judge, trial)) /* a neighbour may have upset the device */
        return trial->device_error && trial->runs == 1 ? REACT_RETRY_ALONE : REACT_RETRY;
    if (!trial->failures) {
        device_remember_pass(judge, step);
        return acquit(judge, step);
    }
    Step first = *step;
    first.log = trial->first_log;
    first.job = trial->first_job;
    if (trial->failures > 1 || judge->run->options->flaky)
        return convict(task, judge, trial, &first);
    note_stumble(judge, trial, &first);
    return acquit(judge, step);
}
