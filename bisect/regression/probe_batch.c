#include "bisect/regression/probe_batch.h"

#include <unistd.h>

#include "base/quantity.h"
#include "base/str.h"
#include "base/text.h"
#include "bisect/engine/controller.h"
#include "bisect/regression/probe_targets.h"

typedef struct {
    Hunt *hunt;
    ProbeRequest *requests;
    size_t count, proposed;
} Batch;

char *point_name(const Hunt *hunt, const Point *point) {
    Text name = {0};
    if (!git_oid_is_zero(&point->commit))
        text_add(&name, commit_name(&point->commit).text);
    if (!git_oid_is_zero(&point->reverted))
        text_printf(&name, " without %s", commit_name(&point->reverted).text);
    if (point->prefix)
        text_printf(&name, "%stoolchain %s", name.length ? " with " : "",
                    hunt->settings->toolchain_fetch ? point->prefix
                                                    : installation_digest(point->prefix, true).hex);
    return text_take(&name);
}

static bool shows_all(const Verdict *verdict, const FindingRefs *sought) {
    bool all = true;
    vec_each_pointer (finding, sought) {
        Failure failure = failure_new(finding, SAME_BY_SIGNATURE);
        const Observation *observation = details_at_site(details_of(verdict), failure.site);
        all = all && failure_judge(&failure, observation) == OUTCOME_FAIL;
        failure_free(&failure);
    }
    return all;
}

/* The findings of this probe will take the place of the ones that were sought, so they must name
 * the same sites. */
static void mark_together(const Verdict *verdict, const FindingRefs *sought) {
    vec_each_pointer (finding, sought) {
        char *site = finding_site(finding);
        vec_each_pointer (seen, &details_at_site(details_of(verdict), site)->findings) {
            seen->together = finding->together;
            strlist_free(&seen->categories);
            strlist_add_all(&seen->categories, &finding->categories);
        }
        free(site);
    }
}

static Verdict probe_failing_end(Task *task, Hunt *hunt, const Setup *setup,
                                 const FindingRefs *sought) {
    Verdict verdict = probe_targets(task, hunt, setup, sought);
    if (!sought || !verdict_counts(&verdict))
        return verdict;
    if (!shows_all(&verdict, sought)) {
        verdict_free(&verdict);
        return probe_targets(task, hunt, setup, NULL);
    }
    mark_together(&verdict, sought);
    details_of(&verdict)->from_last_result = !hunt->request->findings;
    return verdict;
}

Verdict probe_request(Task *task, Hunt *hunt, const ProbeRequest *request, size_t slot) {
    double began = clock_now();
    Setup own = {0};
    if (!request->setup)
        own = workspaces_set_up(task, &hunt->workspaces,
                                (Workspace){slot, .sought = request->sought,
                                            .clean = request->clean || hunt->clean_only},
                                &request->point);
    const Setup *setup = request->setup ? request->setup : &own;
    bool in_checkout = setup->suite && setup->suite->spec.command;
    Verdict verdict = !in_checkout || workspaces_mark_busy(&hunt->workspaces, setup, true)
                          ? (request->finds_failures ? probe_failing_end : probe_targets)(
                                task, hunt, setup, request->sought)
                          : hunt_verdict(OUTCOME_BROKEN);
    if (in_checkout)
        workspaces_mark_busy(&hunt->workspaces, setup, false);
    ProbeDetails *details = details_of(&verdict);
    details->at = request->candidate != NO_CANDIDATE
                      ? candidates_name(hunt->candidates, request->candidate)
                      : str_dup(commit_name(&request->point.commit).text);
    details->slot = slot;
    details->clean = !setup->has_leftovers;
    if (hunt->settings->crossed && !details->note)
        details->note = str_dup(request->point.prefix);
    details->conflicts = setup->conflicts.count > 0;
    verdict.seconds = clock_now() - began;
    setup_free(&hunt->workspaces, &own);
    return verdict;
}

void announce_probe(const Hunt *hunt, const Record *record, const char *more) {
    Outcome outcome = record_summary(hunt, record);
    const ProbeDetails *details = details_of(&record->verdict);
    char *note = record_note(hunt, record);
    bool reverted = str_equal(record->stage, "revert");
    progress_note(hunt->run->progress, "%.*s%s %s%s%s (%s)%s",
                  hunt->candidates->range ? SHORT_ID_LENGTH : INT16_MAX, str_or(details->at, ""),
                  reverted                              ? " with the revert"
                  : str_equal(record->stage, "confirm") ? ", built clean,"
                                                        : "",
                  outcome == OUTCOME_UNKNOWN ? "cannot tell"
                  : outcome == OUTCOME_FAIL  ? "fails"
                                             : "passes",
                  note ? ": " : "", note ? note : "",
                  record->reused ? "from the journal" : duration_show(record->verdict.seconds).text,
                  more);
    free(note);
}

static bool propose(void *self, Question *question) {
    Batch *batch = self;
    if (batch->proposed == batch->count)
        return false;
    const ProbeRequest *request = &batch->requests[batch->proposed];
    char *name = point_name(batch->hunt, &request->point);
    question->name = str_format("%zu %s", batch->proposed++, name);
    question->proposal = request;
    free(name);
    return true;
}

static bool wanted(void *self, const Question *question) {
    (void)self, (void)question;
    return true;
}

static Verdict probe(Task *task, void *self, const Question *question) {
    return probe_request(task, ((Batch *)self)->hunt, question->proposal, question->slot);
}

static void observe(void *self, const Question *question, const Verdict *verdict) {
    Batch *batch = self;
    ProbeRequest *request =
        &batch->requests[(const ProbeRequest *)question->proposal - batch->requests];
    if (!verdict_counts(verdict))
        return;
    request->record = batch->hunt->records.count;
    const Record *record =
        hunt_add_record(batch->hunt, request->candidate, request->stage, verdict, question->reused);
    batch->hunt->records.items[request->record].finds_failures = request->finds_failures;
    if (request->finds_failures)
        hunt_track_failures(batch->hunt, record);
    announce_probe(batch->hunt, record, "");
}

bool probe_batch(Task *task, Hunt *hunt, const char *topic, ProbeRequest *requests, size_t count) {
    for (size_t i = 0; i < count; i++)
        requests[i].record = SIZE_MAX;
    Batch batch = {hunt, requests, count, 0};
    char *key = topic ? str_format("%s %s", hunt->key.hex, topic)
                      : str_format("%s once %d %f", hunt->key.hex, getpid(), clock_now());
    Search search = {&batch,
                     key,
                     .slots = hunt->slots,
                     .details_type = &PROBE_DETAILS_TYPE,
                     .propose = propose,
                     .wanted = wanted,
                     .probe = probe,
                     .observe = observe};
    bool finished = controller_run(task, hunt->run, &search);
    free(key);
    return finished && !run_halted(task, hunt->run);
}
