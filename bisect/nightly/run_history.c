#include "bisect/nightly/run_history.h"

#include "base/json.h"
#include "base/str.h"
#include "bisect/engine/costs.h"
#include "bisect/nightly/record.h"

static void gather_costs(RunHistory *history) {
    const Series *series = &history->series;
    vec_each_pointer (category, &series->categories) {
        KnownCost *cost = mem_alloc(1, sizeof *cost);
        *cost = (KnownCost){category->test_seconds, category->shard_seconds};
        free(map_put(&history->costs, category->name, cost));
    }
}

bool run_history_load(RunHistory *history, Store *store, const RunSubject *subject,
                      double confidence, Error *error) {
    *history = (RunHistory){store, *subject, confidence, .name = series_name_of(subject)};
    store_begin(store, STORE_READ);
    history->series = series_load(store, series_find(store, history->name.key), CASES_ALL);
    gather_costs(history);
    return store_end(store, error);
}

void run_history_free(RunHistory *history) {
    series_name_free(&history->name);
    series_free(&history->series);
    map_free(&history->costs, free);
    vec_free(&history->failures);
}

Stretch run_history_stretch(const RunHistory *history, const StoredFailure *failure) {
    uint8_t *timeline = timeline_of(&history->series, failure);
    Stretch stretch = stretch_of(&history->series, timeline, history->confidence);
    free(timeline);
    return stretch;
}

const Finding *explanation_of(const Series *series, const StoredFailure *failure,
                              const Stretch *stretch) {
    bool current = stretch->first_seen != NO_RUN &&
                   failure->explained_since == series->runs.items[stretch->first_seen].id;
    return current ? failure->explanation : NULL;
}

void explanation_apply(const Finding *explanation, Finding *finding) {
    Finding *copy = finding_copy(explanation);
    struct_clear(&REGRESSION_TYPE, &finding->regression);
    struct_clear(&NARROWED_TYPE, &finding->narrow);
    finding->regression = copy->regression;
    finding->regression.searched = SEARCHED_COMMITS;
    finding->narrow = copy->narrow;
    copy->regression = (Regression){0};
    copy->narrow = (Narrowed){0};
    if (copy->pass)
        str_set(&finding->pass, str_dup(copy->pass));
    vec_each (note, &copy->notes)
        strlist_add_once(&finding->notes, *note);
    finding_free(copy);
}

static char *shareable_text(const Finding *explanation) {
    Result *holder = result_new("triage");
    vec_push(&holder->findings, finding_copy(explanation));
    Result *shareable = result_shareable_copy(holder);
    cJSON *json = struct_to_json(&FINDING_TYPE, shareable->findings.items[0]);
    char *text = json_line(json);
    cJSON_Delete(json);
    result_free(shareable);
    result_free(holder);
    return text;
}

bool explanation_save(Store *store, const StoredFailure *failure, Error *error) {
    char *text = shareable_text(failure->explanation);
    store_begin(store, STORE_WRITE);
    STORE_EXECUTE(
        store,
        "UPDATE failures SET explained_since = ?, explanation = ?, traced = ?, bundled = ? "
        "WHERE id = ?",
        SQL_INTEGER(failure->explained_since), SQL_TEXT(str_trim(text)),
        SQL_INTEGER(failure->traced), SQL_INTEGER(failure->bundled), SQL_INTEGER(failure->id));
    free(text);
    return store_end(store, error);
}

static void set_run(PastRun **slot, const Series *series, size_t run) {
    struct_free(&PAST_RUN_TYPE, *slot);
    *slot = run == NO_RUN
                ? NULL
                : struct_copy(&PAST_RUN_TYPE, series->runs.items[run].circumstances->shown);
}

static void tell_finding(const RunHistory *history, const StoredFailure *failure,
                         Finding *finding) {
    const Series *series = &history->series;
    Stretch stretch = run_history_stretch(history, failure);
    set_run(&finding->first_seen, series, stretch.first_seen);
    set_run(&finding->last_good, series, stretch.last_good);
    finding->is_new = optional_flag(stretch.first_seen == series->runs.count - 1);
    if (stretch.flaky && stretch.failures < stretch.runs)
        finding_set_flaky(finding, stretch.failures, stretch.runs);
    const Finding *explanation = explanation_of(series, failure, &stretch);
    if (explanation)
        explanation_apply(explanation, finding);
}

bool run_history_record(RunHistory *history, Result *result) {
    Result *shareable = result_shareable_copy(result);
    Circumstances *circumstances = circumstances_measure(&history->subject, result, shareable);
    Error error = {0};
    series_free(&history->series);
    bool recorded = record_run(
        history->store, &(NewRun){&history->name, circumstances, shareable, history->confidence},
        &history->series, &error);
    if (!recorded)
        result_set_inconclusive(result, "the run could not be recorded: %s", error.message);
    for (size_t i = 0; recorded && i < result->findings.count; i++) {
        StoredFailure *failure = map_get(&history->series.failure_by_key,
                                         failure_key_of_finding(shareable->findings.items[i]).hex);
        vec_push(&history->failures, failure);
        if (failure)
            tell_finding(history, failure, result->findings.items[i]);
    }
    struct_free(&CIRCUMSTANCES_TYPE, circumstances);
    result_free(shareable);
    return recorded;
}
