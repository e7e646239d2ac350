/* Applies the policy of doubt.h to whole tests. A failure does not end its category's run, so each
 * failing program gets a finding of its own. */
#include "bisect/probe/reruns.h"

#include <unistd.h>

#include "base/path.h"
#include "base/str.h"
#include "bisect/probe/known_cases.h"
#include "bisect/probe/machine_faults.h"

enum { FAILURES_BETWEEN_CHECKS = 3 };

/* The runs of one test. */
typedef struct {
    Tally tally;
    /* The failure that stands for the others. */
    char *log;
    JobResult job;
    Finding *cause;
} Runs;

static void clear_runs(Runs *runs) {
    free(runs->log);
    finding_free(runs->cause);
    *runs = (Runs){0};
}

static void free_runs(void *runs) {
    clear_runs(runs);
    free(runs);
}

/* One program may serve several tests. */
static char *key_of(const Step *step) {
    return str_format("%zu\n%s\n%s\n%s", step->unit, str_or(step->target, ""),
                      str_or(step->test, ""), str_or(step->run, ""));
}

static Runs *runs_of(Reruns *reruns, const Step *step) {
    char *key = key_of(step);
    Runs *runs = map_get(&reruns->by_test, key);
    if (!runs)
        map_put(&reruns->by_test, key, runs = mem_alloc(1, sizeof *runs));
    if (!step->attempt)
        clear_runs(runs);
    free(key);
    return runs;
}

bool reruns_believed(const Reruns *reruns, const Step *step) {
    char *key = key_of(step);
    const Runs *runs = map_get(&reruns->by_test, key);
    free(key);
    return runs && runs->tally.believed;
}

/* The first failure is kept, since only its log has a backtrace. But one that was seen beside other
 * tests gives way to a different one that is seen alone. */
static void keep_failure(Runs *runs, const Step *step, const Finding *cause) {
    bool same = runs->cause && cause && str_equal(runs->cause->signature, cause->signature);
    if (runs->log && (same || runs->tally.believed)) {
        unlink(step->log);
        return;
    }
    if (runs->log)
        unlink(runs->log);
    finding_free(runs->cause);
    str_set(&runs->log, str_dup(step->log));
    runs->job = step->job;
    runs->cause = finding_copy(cause);
}

static Reaction check_failure(Task *task, Reruns *reruns, Runs *runs, const Step *step) {
    Findings findings = probe_classify(reruns->record->run, step);
    const Finding *cause = findings_first(&findings);
    Reaction reaction = machine_check_failure(task, reruns->device, reruns->record, step, cause);
    if (reaction == REACT_GO_ON)
        keep_failure(runs, step, cause);
    findings_free(&findings);
    return reaction;
}

/* A lit suite is one list of cases, each of which is a unit. */
static bool is_a_case(const ProbeRecord *record) {
    return record->suite->spec.kind == &LIT_SUITE;
}

static CaseStatus status_of(const Runs *runs) {
    if (tally_is_flaky(&runs->tally))
        return CASE_FLAKE;
    if (runs->job.end == JOB_TIMED_OUT)
        return CASE_TIMEOUT;
    return finding_is(runs->cause, "test-crash") ? CASE_CRASH : CASE_FAIL;
}

static bool is_foreseen(const ProbeRecord *record, const Runs *runs, const Step *step) {
    const KnownCases *known = record->run->probe->known_cases;
    return known && known->gates && is_a_case(record) && runs->tally.failures &&
           known_case_allows(known_case_find(known, NULL, step->target), status_of(runs));
}

static void add_failed_case(ProbeRecord *record, const Runs *runs, const Step *step) {
    CaseResult *result = record_case(record, step, step->target, status_of(runs));
    result->whole_unit = true;
    result->class = str_dup(runs->cause ? runs->cause->class : NULL);
    result->message = str_dup(runs->cause ? runs->cause->message : NULL);
}

static void add_rate(Finding *finding, const Tally *tally) {
    if (finding && tally_is_flaky(tally))
        finding_set_flaky(finding, tally->failures, tally->runs);
}

Reaction reruns_add_test(Reruns *reruns, const Step *step) {
    ProbeRecord *record = reruns->record;
    UnitRecord *unit = &record->units[step->unit];
    double limit = record->run->probe->max_test_time;
    unit->tests.any_skipped |= step->skipped;
    unit->tests.any_judged |= !step->skipped;
    unit->test_seconds += step->job.seconds;
    return limit > 0 && unit->test_seconds > limit
               ? record_too_slow(record, step->unit, STAGE_RUN, limit)
               : REACT_GO_ON;
}

static Reaction conclude_passed(Reruns *reruns, const Step *step) {
    ProbeRecord *record = reruns->record;
    if (step->skipped) {
        const char *name =
            is_a_case(record) ? step->target : str_or(step->test, path_name(step->target));
        CaseResult *result = record_case(record, step, name, CASE_SKIP);
        result->whole_unit = is_a_case(record);
        result->whole_program = true;
    } else {
        reruns->failures_in_a_row = 0;
    }
    return reruns_add_test(reruns, step);
}

static void note_one_off_failure(ProbeRecord *record, const Runs *runs, const Step *failure) {
    UnitRecord *unit = &record->units[failure->unit];
    Findings findings = probe_explain(record->run, failure);
    finding_free(unit->one_off_failure);
    unit->one_off_failure = finding_copy(findings_first(&findings));
    add_rate(unit->one_off_failure, &runs->tally);
    findings_free(&findings);
}

static Reaction conclude_failed(Task *task, Reruns *reruns, const Runs *runs, const Step *failure) {
    ProbeRecord *record = reruns->record;
    bool doubtful = finding_is(runs->cause, "device-error") ||
                    ++reruns->failures_in_a_row % FAILURES_BETWEEN_CHECKS == 0;
    if (doubtful && !device_still_works(task, reruns->device))
        return task_cancelled(task) ? REACT_GO_ON
                                    : record_broken(record, failure, DEVICE_STOPPED_WORKING);
    UnitRecord *unit = &record->units[failure->unit];
    Finding *finding = record_failure(record, failure);
    add_rate(finding, &runs->tally);
    machine_acquit(reruns->device, unit, &failure->job, finding);
    if (is_a_case(record)) {
        add_failed_case(record, runs, failure);
        unit->tests.unconfined = false;
    }
    return reruns_add_test(reruns, failure);
}

static Reaction conclude(Task *task, Reruns *reruns, const Runs *runs, const Step *step) {
    if (!runs->tally.failures) {
        if (!step->skipped)
            device_remember_pass(reruns->device, step);
        return conclude_passed(reruns, step);
    }
    Step failure = *step;
    failure.log = runs->log;
    failure.job = runs->job;
    failure.skipped = false;
    if (runs->tally.believed)
        return conclude_failed(task, reruns, runs, &failure);
    note_one_off_failure(reruns->record, runs, &failure);
    return conclude_passed(reruns, step);
}

Reaction reruns_judge(Task *task, Reruns *reruns, const Step *step) {
    ProbeRecord *record = reruns->record;
    Runs *runs = runs_of(reruns, step);
    double limit = record->run->probe->max_test_time;
    if (step->job.end == JOB_TIMED_OUT && limit > 0 && step->job.seconds >= limit)
        return record_too_slow(record, step->unit, STAGE_RUN, limit);
    Reaction reaction = step->failed ? check_failure(task, reruns, runs, step) : REACT_GO_ON;
    if (reaction != REACT_GO_ON)
        return reaction;
    JobResult job = step->job;
    job.ran_alone |= step->alone;
    doubt_count(&reruns->policy, &runs->tally, step->failed, &job);
    if (is_foreseen(record, runs, step)) {
        unlink(runs->log);
        add_failed_case(record, runs, step);
        return reruns_add_test(reruns, step);
    }
    bool never_ran = step->skipped && !runs->tally.failures;
    reaction = never_ran ? REACT_GO_ON : doubt_next(&reruns->policy, &runs->tally);
    return reaction == REACT_GO_ON ? conclude(task, reruns, runs, step) : reaction;
}

void reruns_free(Reruns *reruns) {
    map_free(&reruns->by_test, free_runs);
}
