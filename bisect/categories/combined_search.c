/* Links are searched first, as they are cheaper than runs; the search at run time starts from the
 * sets that they showed. The strategy numbers only the units that are searched. */
#include "bisect/categories/combined_search.h"

#include "base/quantity.h"
#include "base/str.h"
#include "bisect/categories/blame.h"
#include "bisect/engine/controller.h"
#include "bisect/result/result.h"

typedef struct {
    Run *run;
    Suite *suite;
    cJSON *result;
    VEC(size_t) units; /* the suite's index of each of the strategy's */
    SetList known;
    /* Of the stage under way: */
    SetSearch *strategy;
    bool running, lasting, reused;
    VEC(cJSON *) causes; /* by ticket */
} Together;

static Bitset *in_suite(const Together *together, const Bitset *members) {
    Bitset *units = bitset_new(together->suite->units.count);
    bitset_each (member, members)
        bitset_add(units, together->units.items[member]);
    return units;
}

static Bitset *in_strategy(const Together *together, const Bitset *units) {
    Bitset *members = bitset_new(together->units.count);
    for (size_t member = 0; units && member < together->units.count; member++)
        if (bitset_has(units, together->units.items[member]))
            bitset_add(members, member);
    return members;
}

static bool propose(void *self, Question *question) {
    Together *together = self;
    const SetProbe *probe = set_search_propose(together->strategy);
    if (!probe)
        return false;
    Bitset *units = in_suite(together, probe->units);
    question->proposal = probe;
    question->name =
        together->lasting
            ? str_dup(together->suite->spec.kind->fingerprint(together->suite, units).hex)
            : bitset_ranges(units);
    free(units);
    return true;
}

static bool wanted(void *self, const Question *question) {
    return set_search_wants(((Together *)self)->strategy, question->proposal);
}

static Verdict probe(Task *task, void *self, const Question *question) {
    Together *together = self;
    Bitset *units = in_suite(together, ((const SetProbe *)question->proposal)->units);
    Verdict verdict =
        probe_together(task, together->run, together->suite, units, together->running);
    free(units);
    while (json_count(verdict.findings) > 1) /* one failure sets off many in a combined program */
        cJSON_DeleteItemFromArray(verdict.findings, 1);
    return verdict;
}

static void log_probe(Together *together, const Question *question, const Verdict *verdict) {
    const SetProbe *asked = question->proposal;
    Bitset *units = in_suite(together, asked->units);
    char *ranges = bitset_ranges(units);
    cJSON *entry = json_push(json_array_at(together->result, "probes"), json_object());
    json_set_text(entry, "stage", together->running ? "run" : "link");
    json_set_text(entry, "units", ranges);
    json_set_text(entry, "outcome", outcome_name(verdict->outcome));
    json_set_number(entry, "seconds", verdict->seconds);
    json_set_flag(entry, "reused", question->reused);
    together->reused |= question->reused && together->running;
    if (!question->reused)
        progress_note(
            together->run->progress, "%zu of %zu together: %s", bitset_count(units),
            together->units.count,
            json_text_or(json_first(verdict->findings), "class", outcome_name(verdict->outcome)));
    free(ranges);
    free(units);
}

static Bitset *suspects_in(const Together *together, const cJSON *cause) {
    StrList mentions = json_strings(json_get(cause, "mentions"));
    Suite *suite = together->suite;
    Bitset *units = mentions.count && suite->spec.kind->suspects
                        ? suite->spec.kind->suspects(suite, &mentions)
                        : NULL;
    Bitset *members = units && bitset_count(units) ? in_strategy(together, units) : NULL;
    free(units);
    strlist_free(&mentions);
    return members;
}

static void observe(void *self, const Question *question, const Verdict *verdict) {
    Together *together = self;
    const SetProbe *asked = question->proposal;
    const cJSON *cause = json_first(verdict->findings);
    if (verdict_counts(verdict))
        log_probe(together, question, verdict);
    if (verdict->outcome == OUTCOME_BROKEN && cause)
        json_push(json_array_at(together->result, "findings"), json_copy(cause));
    while (together->causes.count <= asked->ticket)
        vec_push(&together->causes, NULL);
    bool failed = verdict->outcome == OUTCOME_FAIL;
    together->causes.items[asked->ticket] = failed ? json_copy(cause) : NULL;
    Bitset *suspects = failed ? suspects_in(together, cause) : NULL;
    set_search_observe(together->strategy, asked,
                       &(SetVerdict){verdict_counts(verdict) ? verdict->outcome : OUTCOME_CANCELLED,
                                     failed ? json_text_or(cause, "signature", "") : NULL,
                                     suspects});
    free(suspects);
}

static SetSearch *new_strategy(const Together *together, const Bitset *preferred, bool flaky) {
    const Options *options = together->run->options;
    double *sizes = mem_alloc(together->units.count + 1, sizeof *sizes);
    for (size_t member = 0; member < together->units.count; member++)
        sizes[member] = (double)together->suite->units.items[together->units.items[member]].sources;
    Bitset *excluded = in_strategy(together, preferred);
    bool builds = together->suite->spec.kind->builds;
    /* A unit that passes in its own program may still fail alone in the combined one. */
    SetSearch *strategy = set_search_new(&(SetProblem){.count = together->units.count,
                                                       .probe_cost = builds ? sizes : NULL,
                                                       .loss = sizes,
                                                       .preferred = excluded,
                                                       .known = &together->known,
                                                       .confirm = builds && together->running,
                                                       .flaky = flaky,
                                                       .confidence = options->confidence,
                                                       .slots = options->jobs,
                                                       .ddmin = options->ddmin});
    free(excluded);
    free(sizes);
    return strategy;
}

/* A set that is not yet minimal is no finding's categories. */
static void add_finding(Together *together, const FailingSet *set) {
    const cJSON *cause =
        set->ticket < together->causes.count ? together->causes.items[set->ticket] : NULL;
    Bitset *units = in_suite(together, set->units);
    StrList names = suite_unit_names(together->suite, units);
    if (cause && set->minimal) {
        cJSON *finding = json_push(json_array_at(together->result, "findings"), json_copy(cause));
        json_set_strings(finding, "categories", &names);
        if (set->failures < set->runs) {
            json_set_number(json_object_at(finding, "flaky"), "failures", (double)set->failures);
            json_set_number(json_object_at(finding, "flaky"), "runs", (double)set->runs);
        }
        vec_push(&together->known, bitset_copy(set->units));
    } else if (cause) {
        char *joined = strlist_join(&names, ", ");
        result_add_note(together->result,
                        "Not yet narrowed down: %s (%.200s) among these %zu: %.1000s",
                        json_text_or(cause, "class", ""), json_text_or(cause, "message", ""),
                        names.count, joined);
        free(joined);
    }
    strlist_free(&names);
    free(units);
}

/* Returns whether any unit is to blame. */
static bool add_answer(Together *together, const SetAnswer *answer, bool complete) {
    static const char *const QUALITIES[] = {"unproven", "irreducible", "smallest"};
    cJSON *result = together->result;
    bool nobody = false;
    vec_each (set, &answer->sets) {
        add_finding(together, set);
        nobody |= !bitset_count(set->units);
    }
    json_set_flag(result, "verified", answer->verified);
    json_set_text(result, "minimal", QUALITIES[answer->quality]);
    if (answer->confidence < json_number(result, "confidence", 1))
        json_set_number(result, "confidence", answer->confidence);
    if (nobody)
        blame_nobody(result, "it fails even with no category included");
    else if (complete && answer->doubt)
        result_set_inconclusive(result, "%s", answer->doubt);
    return !nobody;
}

static Bitset *search_stage(Task *task, Together *together, const TogetherRequest *request) {
    Suite *suite = together->suite;
    const Options *options = together->run->options;
    bool flaky = options->flaky && together->running == request->run;
    together->lasting = !together->running && !flaky && suite->spec.kind->fingerprint;
    together->strategy = new_strategy(together, request->preferred, flaky);
    Digest key = together->lasting ? probe_rules_key(together->run, suite, "links")
                                   : probe_key(together->run, suite, "together", together->running);
    if (!suite->combined)
        progress_phase(together->run->progress, "searching %zu units", together->units.count);
    else
        progress_phase(together->run->progress, "%s %s together in %s",
                       together->running ? "running" : "linking",
                       counted(together->units.count, "category").text, suite->combined);
    Search search = {together, key.hex, together->lasting, options->jobs, propose,
                     wanted,   probe,   .observe = observe};
    bool complete = controller_run(task, together->run, &search);
    SetAnswer answer = set_search_answer(together->strategy);
    Bitset *exclude =
        add_answer(together, &answer, complete) ? in_suite(together, answer.exclude) : NULL;
    set_answer_free(&answer);
    set_search_free(together->strategy);
    vec_each (cause, &together->causes)
        cJSON_Delete(*cause);
    vec_free(&together->causes);
    return exclude;
}

Bitset *together_search(Task *task, Run *run, Suite *suite, const TogetherRequest *request,
                        cJSON *result) {
    Together together = {run, suite, .result = result, .running = !suite->spec.kind->builds};
    bitset_each (unit, request->units)
        vec_push(&together.units, unit);
    Bitset *exclude = search_stage(task, &together, request);
    if (request->run && !together.running && !run_halted(task, run) &&
        !result_is_inconclusive(result)) {
        free(exclude);
        together.running = true;
        exclude = search_stage(task, &together, request);
    }
    if (together.reused && run->follows_budget)
        result_add_note(result, "Some runs are those of the search that spent its budget. If what "
                                "they depend on has changed since, give --fresh.");
    vec_each (set, &together.known)
        free(*set);
    vec_free(&together.known);
    vec_free(&together.units);
    return exclude;
}
