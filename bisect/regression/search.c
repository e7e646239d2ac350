/* Joins the strategy to the controller. A signature that shows at many sites is first traced at
 * one; the others then start with that culprit as their suspect, which two probes confirm or
 * refute. */
#include "bisect/regression/search.h"

#include "base/str.h"
#include "bisect/engine/controller.h"
#include "bisect/regression/checks.h"
#include "bisect/regression/probe_batch.h"
#include "bisect/regression/weights.h"

cJSON *search_sought(Lead *const *leads, size_t count) {
    cJSON *sought = json_array();
    for (size_t i = 0; i < count; i++)
        json_push(sought, json_copy(leads[i]->failure.finding));
    return sought;
}

static void tell(Trace *trace, const Lead *lead, const Record *record) {
    Outcome outcome = record_outcome(record, lead);
    if (record->candidate != NO_CANDIDATE && outcome != OUTCOME_CANCELLED)
        history_search_observe(trace->search, lead->number, record->candidate, outcome);
}

static void judge_anew(Trace *trace, Lead *lead) {
    history_search_reopen(trace->search, lead->number);
    vec_each (record, &trace->records)
        failure_meet_companions(&lead->failure, record_sighting(record, lead));
    vec_each (record, &trace->records)
        tell(trace, lead, record);
}

/* Takes a wording as the lead's own when it is kin, and shows right beside a candidate that fails:
 * before it, or after it where a fix is sought. */
static bool adopt_a_wording(const Trace *trace, Lead *lead) {
    vec_each (other, &trace->records) {
        const cJSON *kin = other->candidate == NO_CANDIDATE
                               ? NULL
                               : failure_kin(&lead->failure, record_sighting(other, lead));
        for (size_t i = 0; kin && i < trace->records.count; i++) {
            const Record *failing = &trace->records.items[i];
            size_t older = trace->options->find_fix ? failing->candidate : other->candidate,
                   newer = trace->options->find_fix ? other->candidate : failing->candidate;
            if (failing->candidate == NO_CANDIDATE ||
                !subject_is_parent(trace->subject, older, newer) ||
                record_outcome(failing, lead) != OUTCOME_FAIL)
                continue;
            strlist_add(&lead->failure.wordings, json_text_or(kin, "signature", ""));
            vec_push(&lead->reworders, newer);
            return true;
        }
    }
    return false;
}

static void follow_drift(Trace *trace, Lead *lead) {
    while (adopt_a_wording(trace, lead))
        judge_anew(trace, lead);
}

static void enter(Trace *trace, Lead *lead) {
    lead->number = history_search_add_failure(trace->search);
    vec_push(&trace->numbered, lead);
    weights_start(trace, lead);
    vec_each (record, &trace->records)
        weights_learn(lead, record_sighting(record, lead));
    judge_anew(trace, lead);
    follow_drift(trace, lead);
}

static void enter_first_sites(Trace *trace) {
    vec_each (lead, &trace->leads)
        if ((*lead)->number == HISTORY_NONE && trace_first_alike(trace, *lead) == *lead)
            enter(trace, *lead);
}

static bool enter_other_sites(Trace *trace) {
    size_t before = trace->numbered.count;
    vec_each (lead, &trace->leads) {
        if ((*lead)->number != HISTORY_NONE)
            continue;
        HistoryAnswer first =
            history_search_answer(trace->search, trace_first_alike(trace, *lead)->number);
        (*lead)->suspect = first.culprit;
        history_answer_free(&first);
        enter(trace, *lead);
    }
    return trace->numbered.count > before;
}

static const Record *take_in(Trace *trace, size_t candidate, const Verdict *verdict, bool reused) {
    bool end = candidate < trace->subject->old_count || candidate == trace->subject->count - 1;
    const Record *record =
        trace_add_record(trace, candidate, end ? "end" : "search", verdict, reused);
    vec_each (entry, &trace->numbered) {
        Lead *lead = *entry;
        weights_learn(lead, record_sighting(record, lead));
        if (failure_meet_companions(&lead->failure, record_sighting(record, lead)))
            judge_anew(trace, lead);
        else
            tell(trace, lead, record);
        follow_drift(trace, lead);
    }
    /* Under --flaky, a repeat may show what the first run did not. */
    if (candidate == subject_failing_end(trace->subject) && json_get(verdict->details, "all")) {
        trace_adopt(trace, record);
        enter_first_sites(trace);
    }
    return record;
}

/* Returns the most candidates that a lead has left. */
static size_t update_hints(Trace *trace) {
    size_t left = 0;
    weights_price_toolchains(trace);
    vec_each (lead, &trace->numbered) {
        HistoryAnswer answer = history_search_answer(trace->search, (*lead)->number);
        weights_update(trace, *lead, &answer);
        left = answer.candidates.count > left ? answer.candidates.count : left;
        history_answer_free(&answer);
    }
    return left;
}

static bool propose(void *self, Question *question) {
    Trace *trace = self;
    const HistoryProbe *proposal = history_search_propose(trace->search);
    if (!proposal)
        return false;
    Point point = subject_point(trace->subject, proposal->candidate);
    question->name = ask_name(&point);
    question->proposal = proposal;
    return true;
}

static bool wanted(void *self, const Question *question) {
    return history_search_wants(((Trace *)self)->search, question->proposal);
}

static Verdict probe(Task *task, void *self, const Question *question) {
    Trace *trace = self;
    const HistoryProbe *proposal = question->proposal;
    cJSON *sought = json_array();
    vec_each (number, &proposal->failures)
        json_push(sought, json_copy(trace->numbered.items[*number]->failure.finding));
    Ask ask = {subject_point(trace->subject, proposal->candidate), proposal->candidate,
               .sought = sought};
    Verdict verdict = ask_probe(task, trace, &ask, question->slot);
    cJSON_Delete(sought);
    return verdict;
}

static void observe(void *self, const Question *question, const Verdict *verdict) {
    Trace *trace = self;
    const HistoryProbe *proposal = question->proposal;
    const Record *record =
        verdict_counts(verdict) ? take_in(trace, proposal->candidate, verdict, false) : NULL;
    history_search_finish(trace->search, proposal);
    if (!record)
        return;
    size_t left = update_hints(trace);
    char *more = left > 1 ? str_format("; %zu left", left) : str_dup("");
    ask_announce(trace, record, more);
    free(more);
}

static void recall(void *self, const char *name, const Verdict *verdict) {
    Trace *trace = self;
    size_t candidate = subject_find(trace->subject, json_text_or(verdict->details, "at", ""));
    if (candidate == NO_CANDIDATE)
        return;
    Point point = subject_point(trace->subject, candidate);
    char *today = ask_name(&point);
    if (str_equal(name, today)) {
        ask_announce(trace, take_in(trace, candidate, verdict, true), "");
        update_hints(trace);
    }
    free(today);
}

static bool run_round(Task *task, Trace *trace, size_t round) {
    char *key = str_format("%s round %zu", trace->key.hex, round);
    update_hints(trace);
    Search search = {trace, key, false, trace->slots, propose, wanted, probe, observe, recall};
    bool finished = controller_run(task, trace->run, &search);
    free(key);
    return finished && !run_halted(task, trace->run);
}

static bool check_all_culprits(Task *task, Trace *trace) {
    bool reopened = false;
    vec_each (lead, &trace->numbered)
        if (check_parents_outside(task, trace, *lead) || check_merge(task, trace, *lead)) {
            judge_anew(trace, *lead);
            reopened = true;
        }
    return reopened;
}

bool search_all(Task *task, Trace *trace) {
    const Subject *subject = trace->subject;
    const Options *options = trace->options;
    trace->search = history_search_new(&(HistoryProblem){
        subject->count, subject->old_count, subject->range ? subject->range->parent_start : NULL,
        subject->range ? subject->range->parents : NULL, subject->skipped, trace->slots,
        options->find_fix, options->flaky, options->confidence});
    enter_first_sites(trace);
    progress_phase(trace->run->progress, "Searching %zu %s", subject->count - subject->old_count,
                   subject->range ? "commits" : "toolchains");
    for (size_t round = 0; run_round(task, trace, round); round++)
        if (!check_all_culprits(task, trace) && !enter_other_sites(trace))
            break;
    return !run_halted(task, trace->run);
}
