#include "bisect/probe/judge.h"

#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"
#include "bisect/engine/costs.h"
#include "build/process/machine.h"

enum { LEAST_FREE_DISK = 1 << 16, MOST_MACHINE_RETRIES = 12 };

static bool is_class(const cJSON *finding, const char *name) {
    return str_equal(json_text(finding, "class"), name);
}

/* As when a runner is cancelled: the signal may reach a job before it reaches us. */
static bool was_terminated(const Step *step) {
    bool own_status = step->job.end == JOB_EXITED && step->stage == STAGE_RUN;
    int signal = own_status ? 0 : job_signal(&step->job);
    return signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

Reaction judge_broken(Judge *judge, const Step *step, const char *reason) {
    if (judge->run->error->status)
        return REACT_STOP;
    cJSON *findings = probe_explain(judge->run, step), *cause = json_first(findings);
    error_set(EXIT_INCONCLUSIVE, judge->run->error, "%s: %s", reason,
              json_text_or(cause, "message", ""));
    cJSON_Delete(judge->findings);
    judge->findings = json_array();
    if (cause) {
        json_set(cause, "categories", json_array());
        json_push(judge->findings, cJSON_DetachItemViaPointer(findings, cause));
    }
    cJSON_Delete(findings);
    return REACT_STOP;
}

static Reaction retry_alone(Judge *judge, const Step *step, const char *why) {
    progress_note(judge->run->progress, "%s %s; trying it again alone",
                  step->target ? step->target : "a probe", why);
    unlink(step->log);
    return REACT_RETRY_ALONE;
}

Reaction judge_machine(Judge *judge, const Step *step, const cJSON *root_cause) {
    const Suite *suite = judge->suite;
    Error changed = {0};
    if (suite && suite->spec.kind->intact && !suite->spec.kind->intact(suite, &changed))
        return judge_broken(judge, step, changed.message);
    if (is_class(root_cause, "disk-full") ||
        (step->stage != STAGE_RUN && machine_free_disk(step->folder) < LEAST_FREE_DISK &&
         access(step->folder, W_OK) == 0))
        return judge_broken(judge, step, "the disk is full");
    bool retry = !step->alone && step->attempt < MOST_MACHINE_RETRIES;
    if (is_class(root_cause, "out-of-memory"))
        return retry ? retry_alone(judge, step, "ran out of memory") : REACT_GO_ON;
    if (class_blames_machine(json_text_or(root_cause, "class", "")))
        return retry ? retry_alone(judge, step, "met a fault of the machine")
                     : judge_broken(judge, step, "the machine is at fault");
    return retry && was_terminated(step) ? retry_alone(judge, step, "was terminated") : REACT_GO_ON;
}

static bool has_signature(const cJSON *findings, const char *signature) {
    json_each (finding, findings)
        if (str_equal(json_text(finding, "signature"), signature))
            return true;
    return false;
}

static void relate_sources(cJSON *finding, const Suite *suite) {
    StrList sources = json_strings(json_get(finding, "sources"));
    vec_each (source, &sources) {
        const char *below = suite ? path_below(*source, suite->spec.source) : NULL;
        if (below)
            str_set(source, str_dup(below));
    }
    json_set_strings(finding, "sources", &sources);
    strlist_free(&sources);
}

/* Under --all-errors, one cause in many sources stays one finding. */
static cJSON *add_finding(cJSON *findings, cJSON *finding) {
    json_each (known, findings) {
        if (!str_equal(json_text(known, "signature"), json_text(finding, "signature")))
            continue;
        json_each (source, json_get(finding, "sources"))
            if (!json_has_string(json_get(known, "sources"), source->valuestring))
                json_push(json_array_at(known, "sources"), json_copy(source));
        cJSON_Delete(finding);
        return known;
    }
    return json_push(findings, finding);
}

/* A search through history traces each failing target, since they may have broken at different
 * times. */
static bool keeps_sites_apart(const Judge *judge) {
    const Options *options = judge->run->options;
    return options->all_errors &&
           (str_equal(options->command, "commits") || str_equal(options->command, "toolchains"));
}

cJSON *judge_blame(Judge *judge, const Step *step) {
    const char *unit = step->unit == NO_UNIT ? NULL : judge->suite->units.items[step->unit].name;
    cJSON **all = unit && judge->units ? &judge->units[step->unit].findings : &judge->findings;
    cJSON *found = probe_explain(judge->run, step), *root_cause = NULL;
    *all = *all ? *all : json_array();
    for (cJSON *finding; (finding = cJSON_DetachItemFromArray(found, 0));) {
        if (unit)
            json_push_text(json_set(finding, "categories", json_array()), unit);
        relate_sources(finding, judge->suite);
        if (judge->search && !root_cause && !has_signature(*all, json_text(finding, "signature")))
            progress_note(judge->run->progress, "%s: %s: %.200s", unit ? unit : "shared code",
                          json_text(finding, "class"), json_text(finding, "message"));
        finding = keeps_sites_apart(judge) ? json_push(*all, finding) : add_finding(*all, finding);
        root_cause = root_cause ? root_cause : finding;
    }
    cJSON_Delete(found);
    return root_cause;
}

/* The message holds the limit and not the time, so that exclude files stay the same. */
Reaction judge_too_slow(Judge *judge, size_t unit, Stage stage, double limit) {
    UnitRecord *record = &judge->units[unit];
    if (record->findings)
        return REACT_DROP_UNIT;
    const char *name = judge->suite->units.items[unit].name,
               *what = stage == STAGE_RUN ? "test" : "build";
    char *message = str_format("too slow: over --max-%s-time %s", what, duration_show(limit).text);
    char *signature = str_format("timeout: too slow to %s: %s", what, name);
    cJSON *finding = json_push(record->findings = json_array(), json_object());
    json_set_text(finding, "class", "timeout");
    json_set_text(finding, "tool", "ctsbisect");
    json_set_text(finding, "stage", stage_name(stage));
    json_set_text(finding, "message", message);
    json_set_text(finding, "signature", signature);
    json_push_text(json_array_at(finding, "categories"), name);
    json_set_flag(finding, "slow", true);
    free(signature);
    free(message);
    return REACT_DROP_UNIT;
}

static Reaction judge_pass(Judge *judge, const Step *step) {
    double limit = judge->run->options->max_build_time;
    if (!judge->units || step->unit == NO_UNIT)
        return REACT_GO_ON;
    judge->units[step->unit].build_seconds += step->job.seconds;
    return limit > 0 && judge->units[step->unit].build_seconds > limit
               ? judge_too_slow(judge, step->unit, STAGE_COMPILE, limit)
               : REACT_GO_ON;
}

static Reaction judge_failure(Judge *judge, const Step *step) {
    cJSON *findings = probe_classify(judge->run, step);
    Reaction reaction = step->cannot_tell && !is_class(json_first(findings), "disk-full")
                            ? REACT_GO_ON
                            : judge_machine(judge, step, json_first(findings));
    cJSON_Delete(findings);
    if (reaction != REACT_GO_ON)
        return reaction;
    if (judge->names_case && step->may_name_case && !step->attempt)
        return REACT_RETRY;
    judge->cannot_tell |= step->cannot_tell;
    judge_blame(judge, step);
    if (step->unit == NO_UNIT || !judge->units)
        return REACT_STOP;
    return judge->run->options->all_errors ? REACT_GO_ON : REACT_DROP_UNIT;
}

static Reaction judge_step(Task *task, Judge *judge, const Step *step) {
    if (step->job.end == JOB_BROKEN) {
        error_set(EXIT_INCONCLUSIVE, judge->run->error, "%s", step->job.problem);
        return REACT_STOP;
    }
    if (step->device_check)
        return device_judge_check(judge, step);
    if (step->stage == STAGE_RUN && step->unit != NO_UNIT && judge->units)
        return trial_judge(task, judge, step);
    return step->failed ? judge_failure(judge, step) : judge_pass(judge, step);
}

static Reaction step_finished(Task *task, void *self, const Step *step) {
    Judge *judge = self;
    judge->seconds += step->job.seconds;
    if (!step->device_check) {
        judge->peaks[step->stage].total += (double)step->job.peak_memory;
        judge->peaks[step->stage].count++;
        costs_learn_peak(judge->run, step);
    }
    if (!step->attempt)
        progress_step_done(judge->run->progress, step->failed);
    Reaction reaction = judge->run->error->status ? REACT_STOP : judge_step(task, judge, step);
    return judge->run->error->status ? REACT_STOP : reaction;
}

/* What was never measured is taken to be like the rest of its stage. */
static uint64_t peak_memory(void *self, Stage stage, const char *target) {
    const Judge *judge = self;
    uint64_t known = costs_peak(judge->run, stage, target);
    return known || !judge->peaks[stage].count
               ? known
               : (uint64_t)(judge->peaks[stage].total / judge->peaks[stage].count);
}

Verdict judge_unit_verdict(const UnitRecord *record) {
    Verdict verdict = {record->findings ? OUTCOME_FAIL : OUTCOME_PASS, json_copy(record->findings),
                       record->build_seconds + record->test_seconds, json_object()};
    json_set_text(verdict.details, "outcome", outcome_name(verdict.outcome));
    json_set_number(verdict.details, "build_seconds", record->build_seconds);
    json_set_number(verdict.details, "test_seconds", record->test_seconds);
    if (record->stumble)
        json_set(verdict.details, "stumble", json_copy(record->stumble));
    return verdict;
}

void judge_record_unit(Judge *judge, size_t unit) {
    const UnitRecord *record = &judge->units[unit];
    Verdict verdict =
        record->finished ? judge_unit_verdict(record) : (Verdict){.outcome = OUTCOME_UNKNOWN};
    cJSON *json = verdict_to_json(&verdict);
    Error spare = {0}; /* a verdict is also taken back after an error */
    if (judge->search)
        journal_record(judge->run->journal, judge->search, judge->suite->units.items[unit].name,
                       json, false, judge->run->error->status ? &spare : judge->run->error);
    cJSON_Delete(json);
    verdict_free(&verdict);
}

static void unit_finished(void *self, size_t unit) {
    Judge *judge = self;
    UnitRecord *record = &judge->units[unit];
    const Unit *own = &judge->suite->units.items[unit];
    double limit = judge->run->options->max_build_time;
    if (judge->run->error->status)
        return;
    if (own->build_seconds > record->build_seconds) /* with what earlier runs built */
        record->build_seconds = own->build_seconds;
    if (limit > 0 && record->build_seconds > limit)
        judge_too_slow(judge, unit, STAGE_COMPILE, limit);
    record->finished = true;
    if (record->test_seconds > 0 && !record->findings)
        costs_learn_test(judge->run, own->name, record->test_seconds);
    if (!record->provisional)
        judge_record_unit(judge, unit);
}

static void steps_left(void *self, size_t count) {
    progress_steps_left(((Judge *)self)->run->progress, count);
}

Observer judge_observer(Judge *judge) {
    return (Observer){judge, step_finished, unit_finished, steps_left, peak_memory};
}

Verdict judge_verdict(const Task *task, Judge *judge) {
    Verdict verdict = {.findings = judge->findings, .seconds = judge->seconds};
    judge->findings = NULL;
    if (judge->run->error->status)
        verdict.outcome = OUTCOME_BROKEN;
    else if (task_cancelled(task))
        verdict.outcome = OUTCOME_CANCELLED;
    else if (judge->cannot_tell)
        verdict.outcome = OUTCOME_UNKNOWN;
    else
        verdict.outcome = verdict.findings ? OUTCOME_FAIL : OUTCOME_PASS;
    return verdict;
}

void judge_free(Judge *judge) {
    for (size_t unit = 0; judge->units && unit < judge->suite->units.count; unit++) {
        cJSON_Delete(judge->units[unit].findings);
        cJSON_Delete(judge->units[unit].stumble);
    }
    free(judge->units);
    cJSON_Delete(judge->findings);
    map_free(&judge->trials, trial_free);
    device_forget(judge);
}
