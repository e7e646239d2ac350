/* Joins the strategy to the controller. A signature that shows at many sites is first traced at
 * one; the others then start with that culprit as their suspect, which two probes confirm or
 * refute. */
#include "bisect/regression/search.h"

#include <math.h>

#include "base/quantity.h"
#include "base/str.h"
#include "bisect/engine/controller.h"
#include "bisect/regression/checks.h"
#include "bisect/regression/confirm.h"
#include "bisect/regression/probe_batch.h"
#include "bisect/regression/weights.h"

/* Tells the search of the records that it has not heard of yet. */
static void observe_records(Hunt *hunt, TrackedFailure *tracked) {
    while (tracked->outcomes.count < hunt->records.count) {
        const Record *record = &hunt->records.items[tracked->outcomes.count];
        Outcome outcome = record_outcome(record, tracked);
        vec_push(&tracked->outcomes, outcome);
        if (record->candidate != NO_CANDIDATE && outcome != OUTCOME_CANCELLED)
            history_search_observe(hunt->search, tracked->number, record->candidate, outcome);
        if (outcome == OUTCOME_FAIL &&
            failure_is_flaky(&tracked->failure, record_observation(record, tracked)))
            hunt_turn_flaky(hunt);
    }
}

static void judge_anew(Hunt *hunt, TrackedFailure *tracked) {
    history_search_reopen(hunt->search, tracked->number);
    vec_each (record, &hunt->records)
        failure_note_others(&tracked->failure, record_observation(record, tracked));
    tracked->outcomes.count = 0;
    observe_records(hunt, tracked);
}

/* A commit may only reword the failure's message. So another signature counts as the same failure
 * if it is the same diagnostic, and shows right before a candidate that fails (or right
 * after one, where a fix is sought). */
static bool adopt_a_wording(const Hunt *hunt, TrackedFailure *tracked) {
    vec_each (other, &hunt->records) {
        const Finding *reworded =
            other->candidate == NO_CANDIDATE ||
                    tracked->outcomes.items[other - hunt->records.items] != OUTCOME_UNKNOWN
                ? NULL
                : failure_rewording(&tracked->failure, record_observation(other, tracked));
        for (size_t i = 0; reworded && i < hunt->records.count; i++) {
            const Record *failing = &hunt->records.items[i];
            size_t older = hunt->settings->find_fix ? failing->candidate : other->candidate,
                   newer = hunt->settings->find_fix ? other->candidate : failing->candidate;
            if (failing->candidate == NO_CANDIDATE ||
                !candidates_is_parent(hunt->candidates, older, newer) ||
                tracked->outcomes.items[i] != OUTCOME_FAIL)
                continue;
            strlist_add(&tracked->failure.wordings, str_or(reworded->signature, ""));
            vec_push(&tracked->reworders, newer);
            return true;
        }
    }
    return false;
}

static void follow_rewordings(Hunt *hunt, TrackedFailure *tracked) {
    while (adopt_a_wording(hunt, tracked))
        judge_anew(hunt, tracked);
}

static void enter(Hunt *hunt, TrackedFailure *tracked) {
    tracked->number = history_search_add_failure(hunt->search);
    vec_push(&hunt->numbered, tracked);
    weights_start(hunt, tracked);
    vec_each (record, &hunt->records)
        weights_add_files(tracked, record_observation(record, tracked));
    judge_anew(hunt, tracked);
    follow_rewordings(hunt, tracked);
}

static void enter_first_sites(Hunt *hunt) {
    vec_each (tracked, &hunt->failures)
        if ((*tracked)->number == HISTORY_NONE && (*tracked)->first_alike == *tracked)
            enter(hunt, *tracked);
}

static bool enter_other_sites(Hunt *hunt) {
    size_t before = hunt->numbered.count;
    vec_each (tracked, &hunt->failures) {
        if ((*tracked)->number != HISTORY_NONE)
            continue;
        HistoryAnswer first = history_search_answer(hunt->search, (*tracked)->first_alike->number);
        (*tracked)->suspect = first.culprit;
        history_answer_free(&first);
        enter(hunt, *tracked);
    }
    return hunt->numbered.count > before;
}

static const Record *add_verdict(Hunt *hunt, size_t candidate, const Verdict *verdict,
                                 bool reused) {
    bool end = candidate < hunt->candidates->old_count || candidate == hunt->candidates->count - 1;
    const Record *record =
        hunt_add_record(hunt, candidate, end ? "end" : "search", verdict, reused);
    vec_each (entry, &hunt->numbered) {
        TrackedFailure *tracked = *entry;
        weights_add_files(tracked, record_observation(record, tracked));
        if (failure_note_others(&tracked->failure, record_observation(record, tracked)))
            judge_anew(hunt, tracked);
        else
            observe_records(hunt, tracked);
        follow_rewordings(hunt, tracked);
    }
    /* Under --flaky, a repeat may show what the first run did not. */
    if (candidate == candidates_failing_end(hunt->candidates) && details_of(verdict)->all) {
        hunt_track_failures(hunt, record);
        enter_first_sites(hunt);
    }
    return record;
}

/* Returns the most candidates that any failure has left. */
static size_t update_hints(Hunt *hunt) {
    size_t left = 0;
    weights_price_toolchains(hunt);
    weights_update(hunt);
    vec_each (tracked, &hunt->numbered) {
        HistoryAnswer answer = history_search_answer(hunt->search, (*tracked)->number);
        left = answer.candidates.count > left ? answer.candidates.count : left;
        history_answer_free(&answer);
    }
    return left;
}

static bool propose(void *self, Question *question) {
    Hunt *hunt = self;
    const HistoryProbe *proposal = hunt->restart ? NULL : history_search_propose(hunt->search);
    if (!proposal)
        return false;
    Point point = candidates_point(hunt->candidates, proposal->candidate);
    question->name = point_name(hunt, &point);
    question->proposal = proposal;
    return true;
}

static bool wanted(void *self, const Question *question) {
    return history_search_wants(((Hunt *)self)->search, question->proposal);
}

static Verdict probe(Task *task, void *self, const Question *question) {
    Hunt *hunt = self;
    const HistoryProbe *proposal = question->proposal;
    FindingRefs sought = {0};
    vec_each (number, &proposal->failures)
        vec_push(&sought, hunt->numbered.items[*number]->failure.finding);
    ProbeRequest request = {candidates_point(hunt->candidates, proposal->candidate),
                            proposal->candidate, .sought = &sought,
                            .clean = confirm_in_advance(hunt, proposal)};
    Verdict verdict = probe_request(task, hunt, &request, question->slot);
    vec_free(&sought);
    return verdict;
}

/* How much of the search is left, as the end of a probe's line. */
static char *describe_rest(const Hunt *hunt, size_t left) {
    if (left < 2)
        return str_dup("");
    double seconds = 0, count = 0;
    vec_each (record, &hunt->records) {
        seconds += record->finds_failures ? 0 : record->verdict.seconds;
        count += !record->finds_failures;
    }
    if (hunt->flaky) /* how many repeats it takes is not known in advance */
        return str_format("; %zu left", left);
    double rounds = ceil(log((double)left) / log((double)hunt->slots + 1));
    size_t builds = (size_t)fmin(rounds * (double)hunt->slots, (double)left - 1);
    return str_format("; %zu left, about %s and %s", left, counted(builds, "more build").text,
                      duration_show(rounds * seconds / count).text);
}

static void observe(void *self, const Question *question, const Verdict *verdict) {
    Hunt *hunt = self;
    const HistoryProbe *proposal = question->proposal;
    const Record *record =
        verdict_counts(verdict) ? add_verdict(hunt, proposal->candidate, verdict, false) : NULL;
    history_search_finish(hunt->search, proposal);
    if (!record)
        return;
    char *more = describe_rest(hunt, update_hints(hunt));
    announce_probe(hunt, record, more);
    free(more);
}

static void recall(void *self, const char *name, const Verdict *verdict) {
    Hunt *hunt = self;
    size_t candidate = candidates_find(hunt->candidates, str_or(details_of(verdict)->at, ""));
    if (candidate == NO_CANDIDATE)
        return;
    Point point = candidates_point(hunt->candidates, candidate);
    char *today = point_name(hunt, &point);
    if (str_equal(name, today)) {
        announce_probe(hunt, add_verdict(hunt, candidate, verdict, true), "");
        update_hints(hunt);
    }
    free(today);
}

static bool run_round(Task *task, Hunt *hunt) {
    char *key = str_format("%s round %zu", hunt->key.hex, hunt->rounds++);
    update_hints(hunt);
    Search search = {hunt,    key,    false, hunt->slots, &PROBE_DETAILS_TYPE,
                     propose, wanted, probe, observe,     recall};
    bool finished = controller_run(task, hunt->run, &search);
    free(key);
    return finished && !run_halted(task, hunt->run) && !hunt->restart;
}

/* Probes what the answers so far rest on, and returns whether the search has to go on. */
static bool check_answers(Task *task, Hunt *hunt) {
    bool reopened = false;
    vec_each_pointer (tracked, &hunt->numbered)
        reopened |= check_parents_outside(task, hunt, tracked) || check_merge(task, hunt, tracked);
    if (!reopened && !confirm_answers(task, hunt))
        return false;
    vec_each_pointer (tracked, &hunt->numbered) {
        judge_anew(hunt, tracked);
        follow_rewordings(hunt, tracked);
    }
    return true;
}

bool search_all(Task *task, Hunt *hunt) {
    const Candidates *candidates = hunt->candidates;
    const Range *range = candidates->range;
    vec_each_pointer (tracked, &hunt->failures)
        if (tracked->failure.finding->flaky)
            hunt_turn_flaky(hunt);
    hunt->restart = false;
    hunt->search = history_search_new(&(HistoryProblem){
        candidates->count, candidates->old_count, range ? range->parent_start : NULL,
        range ? range->parents : NULL, candidates->skipped, hunt->slots, hunt->settings->find_fix,
        hunt->flaky, hunt->request->doubts_good, hunt->run->probe->confidence});
    enter_first_sites(hunt);
    progress_phase(hunt->run->progress, "Searching %zu %s",
                   candidates->count - candidates->old_count, range ? "commits" : "toolchains");
    while (run_round(task, hunt) &&
           (check_answers(task, hunt) || (!hunt->restart && enter_other_sites(hunt))))
        continue;
    return !run_halted(task, hunt->run);
}
