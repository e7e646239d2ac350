/* The course of a hunt: learn the failures, search, conclude, and leave the reproducers working. */
#include "bisect/regression/hunt.h"

#include "base/str.h"
#include "bisect/regression/answer.h"
#include "bisect/regression/crossed.h"
#include "bisect/regression/initial_failures.h"
#include "bisect/regression/search.h"
#include "bisect/report/report.h"
#include "bisect/result/result.h"

static void describe_range(Trace *trace) {
    const Subject *subject = trace->subject;
    cJSON *range = json_object_at(trace->result, "range");
    char *bad = subject_name(subject, subject->count - 1);
    json_set_text(range, "good",
                  subject->range ? commit_name(&subject->range->good).text
                                 : trace->options->operands.items[0]);
    json_set_text(range, "bad", bad);
    json_set_number(range, "count", (double)subject->count);
    json_set_flag(range, "find_fix", trace->options->find_fix);
    if (trace->options->crossed)
        json_set_strings(range, "crossed", &subject->prefixes);
    if (subject->range && !trace->options->crossed &&
        !git_oid_equal(&subject->range->ids[0], &subject->range->good))
        result_add_note(trace->result,
                        "%s does not lead up to the other end, so the search starts from %s, where "
                        "the two part.",
                        commit_short_name(&subject->range->good).text,
                        commit_short_name(&subject->range->ids[0]).text);
    free(bad);
}

static void list_probe(Trace *trace, const Record *record) {
    cJSON *probe = json_push(json_array_at(trace->result, "probes"), json_object());
    const char *name = json_text_or(record->verdict.details, "at", "");
    json_set_text(probe, "stage", record->stage);
    json_set_text(probe, "outcome", outcome_name(record_summary(trace, record)));
    json_set_number(probe, "seconds", record->verdict.seconds);
    json_set_flag(probe, "reused", record->reused);
    json_set_text(probe, "candidate", name);
    if (record->candidate != NO_CANDIDATE)
        json_set_number(probe, "position", (double)record->candidate);
    json_set_text(probe, "note", json_text(record->verdict.details, "note"));
    git_oid id;
    if (trace->subject->repo && git_oid_fromstrp(&id, name) == 0) {
        char *subject = repo_subject(trace->subject->repo, &id);
        json_set_text(probe, "subject", subject);
        free(subject);
    }
}

/* Where nothing is built but by the command itself, the failing end had no lane of its own. */
static void return_to_failing_end(Trace *trace) {
    const Subject *subject = trace->subject;
    const SuiteSpec *spec = trace->lanes.spec;
    if (!subject->repo || spec->kind->builds || !(spec->command || subject_moves_suite(subject)))
        return;
    Point end = subject_point(subject, subject_failing_end(subject));
    size_t parked = SIZE_MAX;
    vec_each (lead, &trace->leads)
        if ((*lead)->slot != parked)
            lanes_park(&trace->lanes, (Lane){.slot = parked = (*lead)->slot}, &end);
}

static void hunt(Task *task, Trace *trace) {
    describe_range(trace);
    bool learned = learn_failures(task, trace);
    if (learned && trace->options->crossed) {
        crossed_findings(task, trace);
    } else if (learned) {
        search_all(task, trace);
        answer_findings(task, trace);
    }
    return_to_failing_end(trace);
    if (trace->options->toolchain_build)
        toolchain_cache_trim(&trace->lanes.cache, trace->run->error);
    vec_each (record, &trace->records)
        list_probe(trace, record);
    vec_each (note, &trace->lanes.notes)
        result_add_note(trace->result, "%s", *note);
}

static void trace_free(Trace *trace) {
    if (trace->search)
        history_search_free(trace->search);
    vec_each (record, &trace->records)
        verdict_free(&record->verdict);
    vec_each (lead, &trace->leads)
        lead_free(*lead);
    vec_free(&trace->records);
    vec_free(&trace->leads);
    vec_free(&trace->numbered);
    match_free(trace->match);
    lanes_free(&trace->lanes);
}

static cJSON *inquire(Task *task, Run *run, void *context) {
    (void)context;
    const Options *options = run->options;
    SuiteSpec spec = {0};
    Subject subject = {0};
    Trace trace = {run, options, &subject, .slots = 1};
    if (probe_spec(run, &spec) && subject_load(&subject, options, &spec, run->error) &&
        lanes_open(&trace.lanes, run, &subject, &spec) &&
        (!options->match || (trace.match = match_new(options->match, run->error)))) {
        trace.result = result_new(options->command);
        hunt(task, &trace);
    }
    trace_free(&trace);
    subject_free(&subject);
    suite_spec_free(&spec);
    return trace.result;
}

int trace_command(const Options *options, Error *error) {
    cJSON *result = run_inquiry(options, inquire, NULL, error);
    int status = !result || !report_deliver(result, options, error) ? error->status
                 : result_is_inconclusive(result)                   ? EXIT_INCONCLUSIVE
                                                                    : EXIT_CLEAN;
    cJSON_Delete(result);
    return status;
}
