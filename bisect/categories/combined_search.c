/* Links are searched first, as they are cheaper than runs. The search at run time then starts from
 * the failing sets that the links showed. The strategy numbers only the units that are searched,
 * and calls them members. */
#include "bisect/categories/combined_search.h"

#include "base/quantity.h"
#include "base/str.h"
#include "bisect/categories/victim.h"
#include "bisect/engine/controller.h"
#include "bisect/result/blame.h"
#include "strategies/sets.h"

/* More than any suite has sources. */
static const double LOSS_OF_A_VICTIM = 1e7;

typedef struct {
    Run *run;
    Suite *suite;
    Result *result;
    VEC(size_t) units; /* the suite's index of each of the strategy's */
    SetList known;
    Bitset *victims; /* the suite's units that fail only after another has done some damage */
    /* Of the stage under way: */
    SetSearch *strategy;
    bool running, lasting;
    unsigned restarts;     /* after verdicts from the journal turned out to hold no longer */
    SetList probed;        /* in this run, unlike those that the journal answered */
    VEC(Finding *) causes; /* by the probe's ticket; NULL unless it failed */
} CombinedSearch;

static Bitset *in_suite(const CombinedSearch *search, const Bitset *members) {
    Bitset *units = bitset_new(search->suite->units.count);
    bitset_each (member, members)
        bitset_add(units, search->units.items[member]);
    return units;
}

static Bitset *in_strategy(const CombinedSearch *search, const Bitset *units) {
    Bitset *members = bitset_new(search->units.count);
    for (size_t member = 0; units && member < search->units.count; member++)
        if (bitset_has(units, search->units.items[member]))
            bitset_add(members, member);
    return members;
}

static bool propose(void *self, Question *question) {
    CombinedSearch *search = self;
    const SetProbe *probe = set_search_propose(search->strategy);
    if (!probe)
        return false;
    Bitset *units = in_suite(search, probe->units);
    question->proposal = probe;
    question->name = search->lasting
                         ? str_dup(search->suite->spec.kind->fingerprint(search->suite, units).hex)
                         : bitset_ranges(units);
    free(units);
    return true;
}

static bool wanted(void *self, const Question *question) {
    return set_search_wants(((CombinedSearch *)self)->strategy, question->proposal);
}

static Verdict probe(Task *task, void *self, const Question *question) {
    CombinedSearch *search = self;
    Bitset *units = in_suite(search, ((const SetProbe *)question->proposal)->units);
    Verdict verdict = probe_together(task, search->run, search->suite, units, search->running);
    free(units);
    while (verdict.findings.count > 1) /* one failure sets off many in a combined program */
        finding_free(verdict.findings.items[--verdict.findings.count]);
    return verdict;
}

static void log_probe(CombinedSearch *search, const Question *question, const Verdict *verdict) {
    const SetProbe *asked = question->proposal;
    Bitset *units = in_suite(search, asked->units);
    const Finding *cause = findings_first(&verdict->findings);
    ProbeSummary *summary = mem_alloc(1, sizeof *summary);
    *summary = (ProbeSummary){str_dup(search->running ? "run" : "link"), verdict->outcome,
                              verdict->seconds, question->reused, .units = bitset_ranges(units)};
    vec_push(&search->result->probes, summary);
    if (!question->reused) {
        vec_push(&search->probed, bitset_copy(asked->units));
        progress_note(search->run->progress, "%zu of %zu together: %s", bitset_count(units),
                      search->units.count, cause ? cause->class : OUTCOME_NAMES[verdict->outcome]);
    }
    free(units);
}

static Bitset *suspects_in(const CombinedSearch *search, const Finding *cause) {
    Suite *suite = search->suite;
    Bitset *units = cause && cause->mentions.count && suite->spec.kind->suspects
                        ? suite->spec.kind->suspects(suite, &cause->mentions)
                        : NULL;
    Bitset *members = units && bitset_count(units) ? in_strategy(search, units) : NULL;
    free(units);
    return members;
}

static void observe(void *self, const Question *question, const Verdict *verdict) {
    CombinedSearch *search = self;
    const SetProbe *asked = question->proposal;
    const Finding *cause = findings_first(&verdict->findings);
    if (verdict_counts(verdict))
        log_probe(search, question, verdict);
    if (verdict->outcome == OUTCOME_BROKEN && cause)
        vec_push(&search->result->findings, finding_copy(cause));
    while (search->causes.count <= asked->ticket)
        vec_push(&search->causes, NULL);
    bool failed = verdict->outcome == OUTCOME_FAIL;
    search->causes.items[asked->ticket] = failed ? finding_copy(cause) : NULL;
    Bitset *suspects = failed ? suspects_in(search, cause) : NULL;
    set_search_observe(search->strategy, asked,
                       &(SetVerdict){verdict_counts(verdict) ? verdict->outcome : OUTCOME_CANCELLED,
                                     !failed ? NULL
                                     : cause ? cause->signature
                                             : "",
                                     suspects});
    free(suspects);
}

static SetSearch *new_strategy(const CombinedSearch *search, const Bitset *preferred, bool flaky) {
    double *sizes = mem_alloc(search->units.count + 1, sizeof *sizes);
    double *losses = mem_alloc(search->units.count + 1, sizeof *losses);
    for (size_t member = 0; member < search->units.count; member++) {
        size_t unit = search->units.items[member];
        sizes[member] = (double)search->suite->units.items[unit].sources;
        losses[member] = sizes[member] + (bitset_has(search->victims, unit) ? LOSS_OF_A_VICTIM : 0);
    }
    Bitset *excluded = in_strategy(search, preferred);
    bool builds = search->suite->spec.kind->builds;
    /* A unit that passes in its own program may still fail alone in the combined one. */
    SetSearch *strategy = set_search_new(&(SetProblem){.count = search->units.count,
                                                       .probe_cost = builds ? sizes : NULL,
                                                       .loss = losses,
                                                       .preferred = excluded,
                                                       .known = &search->known,
                                                       .confirm = builds && search->running,
                                                       .flaky = flaky,
                                                       .confidence = search->run->probe->confidence,
                                                       .slots = search->run->settings->jobs,
                                                       .ddmin = search->run->probe->ddmin});
    free(excluded);
    free(losses);
    free(sizes);
    return strategy;
}

static void note_victim(CombinedSearch *search, Finding *finding) {
    const char *victim = search->suite->combined ? victim_of(finding, search->result) : NULL;
    if (!victim)
        return;
    bitset_add(search->victims, suite_find_unit(search->suite, victim));
    StrList others = {0};
    vec_each_pointer (name, &finding->categories)
        if (name != victim)
            strlist_add(&others, name);
    char *joined = strlist_join(&others, " and ");
    strlist_take(
        &finding->notes,
        str_format("The failure shows in %s, but the damage is done by %s.", victim, joined));
    free(joined);
    strlist_free(&others);
}

/* A set that is not yet minimal holds innocent categories, so it becomes only a note. */
static void add_finding(CombinedSearch *search, const FailingSet *set) {
    const Finding *cause =
        set->ticket < search->causes.count ? search->causes.items[set->ticket] : NULL;
    Bitset *units = in_suite(search, set->units);
    StrList names = suite_unit_names(search->suite, units);
    if (cause && set->minimal) {
        Finding *finding = finding_copy(cause);
        strlist_free(&finding->categories);
        strlist_add_all(&finding->categories, &names);
        if (set->failures < set->runs)
            finding_set_flaky(finding, set->failures, set->runs);
        note_victim(search, finding);
        vec_push(&search->result->findings, finding);
        vec_push(&search->known, bitset_copy(set->units));
    } else if (cause) {
        char *joined = strlist_join(&names, ", ");
        result_add_note(search->result,
                        "Not yet narrowed down: %s (%.200s) among these %zu: %.1000s", cause->class,
                        cause->message, names.count, joined);
        free(joined);
    }
    strlist_free(&names);
    free(units);
}

/* Returns whether any unit is to blame. */
static bool add_answer(CombinedSearch *search, const SetAnswer *answer, bool complete) {
    static const Minimality BY_QUALITY[] = {MINIMAL_UNPROVEN, MINIMAL_IRREDUCIBLE,
                                            MINIMAL_SMALLEST};
    Result *result = search->result;
    bool nobody = false;
    vec_each (set, &answer->sets) {
        add_finding(search, set);
        nobody |= !bitset_count(set->units);
    }
    result->verified = answer->verified;
    result->minimal = BY_QUALITY[answer->quality];
    if (answer->confidence < (result->confidence > 0 ? result->confidence : 1))
        result->confidence = answer->confidence;
    if (nobody)
        blame_nobody(result, "it fails even with no category included");
    else if (complete && answer->doubt)
        result_set_inconclusive(result, "%s", answer->doubt);
    return !nobody;
}

static bool still_gives(Task *task, CombinedSearch *search, Bitset *members, Outcome outcome) {
    vec_each_pointer (set, &search->probed)
        if (bitset_equal(set, members))
            return true;
    Question question = {.proposal = &(SetProbe){.units = members}};
    Verdict verdict = probe(task, search, &question);
    bool counts = verdict_counts(&verdict), same = verdict.outcome == outcome;
    if (counts)
        log_probe(search, &question, &verdict);
    verdict_free(&verdict);
    return same || !counts;
}

/* What a run depends on cannot be seen, and may have changed before a search was resumed. So the
 * old verdicts that the answer rests on are asked for again. */
static bool answer_holds(Task *task, CombinedSearch *search, const SetAnswer *answer) {
    if (!search->running)
        return true;
    Bitset *rest = bitset_full(search->units.count);
    bitset_subtract(rest, answer->exclude);
    bool holds =
        !answer->verified || !bitset_count(rest) || still_gives(task, search, rest, OUTCOME_PASS);
    vec_each (set, &answer->sets)
        holds = holds &&
                (set->failures < set->runs || still_gives(task, search, set->units, OUTCOME_FAIL));
    free(rest);
    return holds;
}

static bool run_strategy(Task *task, CombinedSearch *search, const CombinedRequest *request) {
    Suite *suite = search->suite;
    bool flaky = search->run->probe->flaky && search->running == request->run;
    search->lasting = !search->running && !flaky && suite->spec.kind->fingerprint;
    search->strategy = new_strategy(search, request->preferred, flaky);
    char *purpose =
        search->restarts ? str_format("together %u", search->restarts) : str_dup("together");
    Digest key = search->lasting ? probe_rules_key(search->run, suite, "links")
                                 : probe_key(search->run, suite, purpose, search->running);
    free(purpose);
    Search callbacks = {.self = search,
                        .key = key.hex,
                        .lasting = search->lasting,
                        .slots = search->run->settings->jobs,
                        .propose = propose,
                        .wanted = wanted,
                        .probe = probe,
                        .observe = observe};
    return controller_run(task, search->run, &callbacks);
}

static Bitset *search_stage(Task *task, CombinedSearch *search, const CombinedRequest *request) {
    Suite *suite = search->suite;
    if (!suite->combined)
        progress_phase(search->run->progress, "searching %zu units", search->units.count);
    else
        progress_phase(search->run->progress, "%s %s together in %s",
                       search->running ? "running" : "linking",
                       counted(search->units.count, "category").text, suite->combined);
    Bitset *exclude = NULL;
    for (bool stale = true; stale; search->restarts += stale) {
        bool complete = run_strategy(task, search, request);
        SetAnswer answer = set_search_answer(search->strategy);
        stale = complete && !answer_holds(task, search, &answer);
        if (!stale && add_answer(search, &answer, complete && !run_halted(task, search->run)))
            exclude = in_suite(search, answer.exclude);
        set_answer_free(&answer);
        set_search_free(search->strategy);
        vec_each (cause, &search->causes)
            finding_free(*cause);
        vec_free(&search->causes);
        set_list_free(&search->probed);
    }
    return exclude;
}

Bitset *combined_search(Task *task, Run *run, Suite *suite, const CombinedRequest *request,
                        Result *result) {
    CombinedSearch search = {run, suite, .result = result,
                             .victims = bitset_new(suite->units.count),
                             .running = !suite->spec.kind->builds};
    bitset_each (unit, request->units)
        vec_push(&search.units, unit);
    Bitset *exclude = search_stage(task, &search, request);
    if (request->run && !search.running && !run_halted(task, run) &&
        result->status != RESULT_INCONCLUSIVE) {
        free(exclude);
        search.running = true;
        exclude = search_stage(task, &search, request);
    }
    /* A victim is known only once its set is found, and by then it may have been chosen to go. */
    if (exclude && bitset_overlaps(exclude, search.victims) && !run_halted(task, run) &&
        result->status != RESULT_INCONCLUSIVE) {
        free(exclude);
        exclude = search_stage(task, &search, request);
    }
    free(search.victims);
    set_list_free(&search.known);
    vec_free(&search.units);
    return exclude;
}
