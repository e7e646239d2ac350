/* A failure is run again before it is believed. If the program then passes, more runs measure its
 * rate. It is flaky once it has failed twice; a failure that never comes again is only noted. */
#include "bisect/probe/reruns.h"

#include <unistd.h>

#include "base/str.h"
#include "bisect/probe/machine_faults.h"

enum { RUNS_FOR_A_RATE = 5, MOST_RUNS = 10, FEWEST_RUNS = 3, FAILURES_BETWEEN_CHECKS = 3 };
static const double LONGEST_RERUNS_SECONDS = 600;

/* The runs of one program. */
typedef struct {
    unsigned runs, failures;
    double seconds;
    char *first_log; /* of the first failure, which ran without the extras of a rerun */
    JobResult first_job;
    bool device_error;
} Runs;

static void free_runs(void *runs) {
    free(((Runs *)runs)->first_log);
    free(runs);
}

static Runs *runs_of(Reruns *reruns, const Step *step) {
    Runs *runs = map_get(&reruns->by_program, step->target);
    if (!runs)
        map_put(&reruns->by_program, step->target, runs = mem_alloc(1, sizeof *runs));
    if (!step->attempt) {
        free(runs->first_log);
        *runs = (Runs){0};
    }
    return runs;
}

static Reaction count_failure(ProbeRecord *record, Runs *runs, const Step *step) {
    Findings findings = probe_classify(record->run, step);
    Reaction reaction = machine_check_failure(record, step, findings_first(&findings));
    if (reaction == REACT_GO_ON && runs->failures++) {
        unlink(step->log);
    } else if (reaction == REACT_GO_ON) {
        runs->first_log = str_dup(step->log);
        runs->first_job = step->job;
        runs->device_error = finding_is(findings_first(&findings), "device-error");
    }
    findings_free(&findings);
    return reaction;
}

static bool wants_another_run(const Reruns *reruns, const Runs *runs) {
    if (!runs->failures)
        return runs->runs < reruns->passes;
    if (reruns->record->run->probe->flaky && !reruns->passes)
        return false; /* a search that repeats its own probes takes a failure as proof */
    if (runs->failures == runs->runs)
        return runs->runs < 2;
    if (runs->runs >= FEWEST_RUNS && runs->seconds > LONGEST_RERUNS_SECONDS)
        return false;
    return runs->runs < (runs->failures > 1 ? RUNS_FOR_A_RATE : MOST_RUNS);
}

static void add_rate(Finding *finding, const Runs *runs) {
    if (finding && runs->failures < runs->runs)
        finding_set_flaky(finding, runs->failures, runs->runs);
}

static Reaction conclude_passed(Reruns *reruns, const Step *step) {
    UnitRecord *unit = &reruns->record->units[step->unit];
    double limit = reruns->record->run->probe->max_test_time;
    reruns->failures_in_a_row = 0;
    unit->test_seconds += step->job.seconds;
    return limit > 0 && unit->test_seconds > limit
               ? record_too_slow(reruns->record, step->unit, STAGE_RUN, limit)
               : REACT_GO_ON;
}

static void note_one_off_failure(ProbeRecord *record, const Runs *runs, const Step *first) {
    UnitRecord *unit = &record->units[first->unit];
    Findings findings = probe_explain(record->run, first);
    finding_free(unit->one_off_failure);
    unit->one_off_failure = finding_copy(findings_first(&findings));
    add_rate(unit->one_off_failure, runs);
    findings_free(&findings);
}

static Reaction conclude_failed(Task *task, Reruns *reruns, const Runs *runs, const Step *first) {
    ProbeRecord *record = reruns->record;
    UnitRecord *unit = &record->units[first->unit];
    bool doubtful =
        runs->device_error || ++reruns->failures_in_a_row % FAILURES_BETWEEN_CHECKS == 0;
    if (doubtful && !device_still_works(task, reruns->device))
        return task_cancelled(task)
                   ? REACT_GO_ON
                   : record_broken(record, first,
                                   "a test that had passed fails now, so the machine is at fault");
    unit->provisional |= runs->device_error && !device_has_passed_a_test(reruns->device);
    unit->test_seconds += first->job.seconds;
    add_rate(record_failure(record, first), runs);
    return record->run->probe->all_errors ? REACT_GO_ON : REACT_DROP_UNIT;
}

Reaction reruns_judge(Task *task, Reruns *reruns, const Step *step) {
    ProbeRecord *record = reruns->record;
    Runs *runs = runs_of(reruns, step);
    double limit = record->run->probe->max_test_time;
    if (step->job.end == JOB_TIMED_OUT && limit > 0 && step->job.seconds >= limit)
        return record_too_slow(record, step->unit, STAGE_RUN, limit);
    Reaction reaction = step->failed ? count_failure(record, runs, step) : REACT_GO_ON;
    if (reaction != REACT_GO_ON)
        return reaction;
    runs->runs++;
    runs->seconds += step->job.seconds;
    if (wants_another_run(reruns, runs)) /* another test may have upset the device */
        return runs->device_error && runs->runs == 1 ? REACT_RETRY_ALONE : REACT_RETRY;
    if (!runs->failures) {
        device_remember_pass(reruns->device, step);
        return conclude_passed(reruns, step);
    }
    Step first = *step;
    first.log = runs->first_log;
    first.job = runs->first_job;
    if (runs->failures > 1 || record->run->probe->flaky)
        return conclude_failed(task, reruns, runs, &first);
    note_one_off_failure(record, runs, &first);
    return conclude_passed(reruns, step);
}

void reruns_free(Reruns *reruns) {
    map_free(&reruns->by_program, free_runs);
}
