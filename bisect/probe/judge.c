/* Sorts each finished step: device checks go to device_health.c, runs of a unit's tests to
 * reruns.c, and the rest is judged here. */
#include "bisect/probe/judge.h"

#include <unistd.h>

#include "bisect/engine/costs.h"
#include "bisect/probe/case_runs.h"
#include "bisect/probe/machine_faults.h"

static Reaction judge_pass(ProbeRecord *record, const Step *step) {
    double limit = record->run->probe->max_build_time;
    if (!record->units || step->unit == NO_UNIT)
        return REACT_GO_ON;
    record->units[step->unit].build_seconds += step->job.seconds;
    return limit > 0 && record->units[step->unit].build_seconds > limit
               ? record_too_slow(record, step->unit, STAGE_COMPILE, limit)
               : REACT_GO_ON;
}

static Reaction judge_failure(Task *task, Judge *judge, const Step *step) {
    ProbeRecord *record = &judge->record;
    Findings findings = probe_classify(record->run, step);
    const Finding *cause = findings_first(&findings);
    Reaction reaction = step->cannot_tell && !finding_is(cause, "disk-full")
                            ? REACT_GO_ON
                            : machine_check_failure(task, &judge->device, record, step, cause);
    findings_free(&findings);
    if (reaction != REACT_GO_ON)
        return reaction;
    if (step->stage == STAGE_RUN && !step->alone && !step->job.ran_alone &&
        !record->run->probe->flaky) {
        unlink(step->log); /* as in doubt.h, a failure beside other tests proves nothing */
        return REACT_RETRY_ALONE;
    }
    if (judge->names_case && step->may_name_case && !step->attempt)
        return REACT_RETRY;
    record->cannot_tell |= step->cannot_tell;
    record_failure(record, step);
    if (step->unit == NO_UNIT || !record->units)
        return REACT_STOP;
    return record->run->probe->all_errors ? REACT_GO_ON : REACT_DROP_UNIT;
}

static Reaction judge_step(Task *task, Judge *judge, const Step *step) {
    ProbeRecord *record = &judge->record;
    if (step->job.end == JOB_BROKEN) {
        error_set(EXIT_INCONCLUSIVE, record->run->error, "%s", step->job.problem);
        return REACT_STOP;
    }
    if (step->device_check)
        return device_judge_check(&judge->device, record, step);
    if (step->stage == STAGE_RUN && step->unit != NO_UNIT && record->units)
        return reruns_judge(task, &judge->reruns, step);
    return step->failed ? judge_failure(task, judge, step) : judge_pass(record, step);
}

static Reaction step_finished(Task *task, void *self, const Step *step) {
    Judge *judge = self;
    Run *run = judge->record.run;
    judge->record.seconds += step->job.seconds;
    if (!step->device_check) {
        judge->peaks[step->stage].total += (double)step->job.peak_memory;
        judge->peaks[step->stage].count++;
        costs_learn_peak(run, step);
    }
    if (!step->attempt)
        progress_step_done(run->progress, step->failed);
    Reaction reaction = run->error->status ? REACT_STOP : judge_step(task, judge, step);
    return run->error->status ? REACT_STOP : reaction;
}

static Reaction run_cases(Task *task, void *self, CaseProgram *program, Step *step) {
    Judge *judge = self;
    Run *run = judge->record.run;
    Reaction reaction = case_runs_judge(task, &judge->reruns, program, step);
    progress_step_done(run->progress, step->failed);
    return run->error->status ? REACT_STOP : reaction;
}

/* A target that was never measured is taken to need the average of its stage. */
static uint64_t peak_memory(void *self, Stage stage, const char *target) {
    const Judge *judge = self;
    uint64_t known = costs_peak(judge->record.run, stage, target);
    return known || !judge->peaks[stage].count
               ? known
               : (uint64_t)(judge->peaks[stage].total / judge->peaks[stage].count);
}

static void unit_finished(void *self, size_t index) {
    ProbeRecord *record = &((Judge *)self)->record;
    UnitRecord *own = &record->units[index];
    const Unit *unit = &record->suite->units.items[index];
    double limit = record->run->probe->max_build_time;
    if (record->run->error->status)
        return;
    if (unit->build_seconds > own->build_seconds) /* the suite also counts earlier runs' steps */
        own->build_seconds = unit->build_seconds;
    if (limit > 0 && own->build_seconds > limit)
        record_too_slow(record, index, STAGE_COMPILE, limit);
    own->finished = true;
    if (own->test_seconds > 0 && !own->findings.count)
        costs_learn_test(record->run, unit->name, own->test_seconds);
    if (!own->provisional)
        record_save_unit(record, index);
}

static void steps_left(void *self, size_t count) {
    progress_steps_left(((Judge *)self)->record.run->progress, count);
}

Observer judge_observer(Judge *judge) {
    judge->reruns.record = &judge->record;
    judge->reruns.device = &judge->device;
    return (Observer){judge,         step_finished,
                      unit_finished, steps_left,
                      peak_memory,   .run_cases = judge->record.units ? run_cases : NULL};
}

void judge_free(Judge *judge) {
    record_free(&judge->record);
    reruns_free(&judge->reruns);
    device_health_free(&judge->device);
}
