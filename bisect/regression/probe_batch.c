#include "bisect/regression/probe_batch.h"

#include "base/quantity.h"
#include "base/str.h"
#include "base/text.h"
#include "bisect/engine/controller.h"
#include "bisect/regression/probe_targets.h"

typedef struct {
    Trace *trace;
    Ask *asks;
    size_t count, proposed;
} Batch;

char *ask_name(const Point *point) {
    Text name = {0};
    if (!git_oid_is_zero(&point->commit))
        text_add(&name, commit_name(&point->commit).text);
    if (!git_oid_is_zero(&point->reverted))
        text_printf(&name, " without %s", commit_name(&point->reverted).text);
    if (point->prefix)
        text_printf(&name, "%stoolchain %s", name.length ? " with " : "",
                    installation_digest(point->prefix, true).hex);
    return text_take(&name);
}

static bool shows_all(const Verdict *verdict, const cJSON *sought) {
    bool all = true;
    json_each (finding, sought) {
        Failure failure = failure_new(finding, SAME_BY_SIGNATURE);
        const cJSON *sighting = json_get(json_get(verdict->details, "sites"), failure.site);
        all = all && failure_judge(&failure, sighting) == OUTCOME_FAIL;
        failure_free(&failure);
    }
    return all;
}

/* A finding of a narrow probe takes the place of the one that was sought. */
static void mark_together(const Verdict *verdict, const cJSON *sought) {
    json_each (finding, sought) {
        char *site = finding_site(finding);
        json_each (seen,
                   json_get(json_get(json_get(verdict->details, "sites"), site), "findings")) {
            json_set_flag(seen, "together", json_flag(finding, "together"));
            json_set(seen, "categories", json_copy(json_get(finding, "categories")));
        }
        free(site);
    }
}

static Verdict look_to_learn(Task *task, Trace *trace, const Setup *setup, const cJSON *sought) {
    Verdict verdict = look_at(task, trace, setup, sought);
    if (!sought || !verdict_counts(&verdict))
        return verdict;
    if (!shows_all(&verdict, sought)) {
        verdict_free(&verdict);
        return look_at(task, trace, setup, NULL);
    }
    mark_together(&verdict, sought);
    json_set_flag(verdict.details, "from_last_result", true);
    return verdict;
}

Verdict ask_probe(Task *task, Trace *trace, const Ask *ask, size_t slot) {
    double began = clock_now();
    Setup own = {0};
    if (!ask->setup)
        own = lanes_set_up(task, &trace->lanes, (Lane){slot, .sought = ask->sought}, &ask->point);
    const Setup *setup = ask->setup ? ask->setup : &own;
    bool in_checkout = setup->suite && setup->suite->spec.command;
    Verdict verdict = !in_checkout || lanes_mark_busy(&trace->lanes, setup, true)
                          ? (ask->learns ? look_to_learn : look_at)(task, trace, setup, ask->sought)
                          : (Verdict){OUTCOME_BROKEN, .details = json_object()};
    if (in_checkout)
        lanes_mark_busy(&trace->lanes, setup, false);
    char *name = ask->candidate != NO_CANDIDATE ? subject_name(trace->subject, ask->candidate)
                                                : str_dup(commit_name(&ask->point.commit).text);
    json_set_text(verdict.details, "at", name);
    json_set_number(verdict.details, "slot", (double)slot);
    if (trace->options->crossed && !json_text(verdict.details, "note"))
        json_set_text(verdict.details, "note", ask->point.prefix);
    if (setup->conflicts.count)
        json_set_flag(verdict.details, "conflicts", true);
    verdict.seconds = clock_now() - began;
    free(name);
    setup_free(&trace->lanes, &own);
    return verdict;
}

void ask_announce(const Trace *trace, const Record *record, const char *more) {
    Outcome outcome = record_summary(trace, record);
    const cJSON *details = record->verdict.details;
    const char *note = json_text(details, "note");
    bool reverted = str_equal(record->stage, "revert");
    progress_note(trace->run->progress, "%.*s%s %s%s%s (%s)%s",
                  trace->subject->range ? SHORT_ID_LENGTH : INT16_MAX,
                  json_text_or(details, "at", ""), reverted ? " with the revert" : "",
                  outcome == OUTCOME_UNKNOWN ? "cannot tell"
                  : outcome == OUTCOME_FAIL  ? "fails"
                                             : "passes",
                  note ? ": " : "", note ? note : "",
                  record->reused ? "from the journal" : duration_show(record->verdict.seconds).text,
                  more);
}

static bool propose(void *self, Question *question) {
    Batch *batch = self;
    if (batch->proposed == batch->count)
        return false;
    const Ask *ask = &batch->asks[batch->proposed];
    char *name = ask_name(&ask->point);
    question->name = str_format("%zu %s", batch->proposed++, name);
    question->proposal = ask;
    free(name);
    return true;
}

static bool wanted(void *self, const Question *question) {
    (void)self, (void)question;
    return true;
}

static Verdict probe(Task *task, void *self, const Question *question) {
    return ask_probe(task, ((Batch *)self)->trace, question->proposal, question->slot);
}

static void observe(void *self, const Question *question, const Verdict *verdict) {
    Batch *batch = self;
    Ask *ask = &batch->asks[(const Ask *)question->proposal - batch->asks];
    if (!verdict_counts(verdict))
        return;
    ask->record = batch->trace->records.count;
    const Record *record =
        trace_add_record(batch->trace, ask->candidate, ask->stage, verdict, question->reused);
    if (ask->learns)
        trace_adopt(batch->trace, record);
    ask_announce(batch->trace, record, "");
}

bool ask_all(Task *task, Trace *trace, const char *topic, Ask *asks, size_t count) {
    for (size_t i = 0; i < count; i++)
        asks[i].record = SIZE_MAX;
    Batch batch = {trace, asks, count, 0};
    char *key = str_format("%s %s", trace->key.hex, topic);
    Search search = {&batch,
                     key,
                     .slots = trace->slots,
                     .propose = propose,
                     .wanted = wanted,
                     .probe = probe,
                     .observe = observe};
    bool finished = controller_run(task, trace->run, &search);
    free(key);
    return finished && !run_halted(task, trace->run);
}
