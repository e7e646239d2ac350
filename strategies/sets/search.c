/* The public calls of the set search. They copy what callers hand over and track the probes in
 * flight. plan.c has the algorithm. */
#include <math.h>

#include "base/map.h"
#include "base/str.h"
#include "strategies/sets/answer.h"
#include "strategies/sets/flake_model.h"
#include "strategies/sets/lookahead.h"

typedef struct {
    SetProbe probe; /* first, so that its address is that of the whole */
    SetStep step;
} RunningProbe;

struct SetSearch {
    SetContext context;
    Evidence evidence;
    Lookahead lookahead; /* empty once the search is over */
    size_t tickets;
    double *probe_cost, *loss;
    Bitset *preferred;
    SetList known;
    SetList kept; /* the units and suspects that the evidence points at */
    Map signatures;
};

static double *copy_amounts(const double *amounts, size_t count) {
    double *copy = mem_alloc(count, sizeof *copy);
    for (size_t i = 0; amounts && i < count; i++)
        copy[i] = isfinite(amounts[i]) ? fmax(amounts[i], 0) : 0;
    return copy;
}

static void copy_problem(SetSearch *search, const SetProblem *given) {
    SetProblem *problem = &search->context.problem;
    *problem = *given;
    if (given->probe_cost)
        problem->probe_cost = search->probe_cost = copy_amounts(given->probe_cost, given->count);
    problem->loss = search->loss = copy_amounts(given->loss, given->count);
    problem->preferred = search->preferred =
        given->preferred ? bitset_copy(given->preferred) : bitset_new(given->count);
    for (size_t i = 0; given->known && i < given->known->count; i++)
        if (bitset_count(given->known->items[i]))
            vec_push(&search->known, bitset_copy(given->known->items[i]));
    problem->known = &search->known;
    problem->slots = given->slots ? given->slots : 1;
}

static int by_probe_order(const void *left_item, const void *right_item, void *argument) {
    const SetProblem *problem = argument;
    size_t left = *(const size_t *)left_item, right = *(const size_t *)right_item;
    if (bitset_has(problem->preferred, left) != bitset_has(problem->preferred, right))
        return bitset_has(problem->preferred, left) ? 1 : -1;
    if (problem->probe_cost && problem->probe_cost[left] != problem->probe_cost[right])
        return problem->probe_cost[left] < problem->probe_cost[right] ? -1 : 1;
    return (left > right) - (left < right);
}

static void order_units(SetContext *context) {
    size_t count = context->problem.count;
    context->order = mem_alloc(count, sizeof(size_t));
    context->rank = mem_alloc(count, sizeof(size_t));
    for (size_t unit = 0; unit < count; unit++)
        context->order[unit] = unit;
    qsort_r(context->order, count, sizeof(size_t), by_probe_order, &context->problem);
    for (size_t place = 0; place < count; place++)
        context->rank[context->order[place]] = place;
}

SetSearch *set_search_new(const SetProblem *problem) {
    SetSearch *search = mem_alloc(1, sizeof *search);
    copy_problem(search, problem);
    order_units(&search->context);
    search->context.risk = problem->confidence > 0 ? fmax(1 - problem->confidence, 1e-9) : 0.01;
    search->context.sure_passes = flake_passes_needed(search->context.risk / 2);
    search->evidence = evidence_new(&search->context);
    search->lookahead = lookahead_new(&search->evidence);
    return search;
}

void set_list_free(SetList *sets) {
    vec_each (set, sets)
        free(*set);
    vec_free(sets);
}

void set_search_free(SetSearch *search) {
    if (!search)
        return;
    vec_each (probe, &search->context.in_flight) {
        free((*probe)->units);
        free(*probe);
    }
    vec_free(&search->context.in_flight);
    free(search->context.order);
    free(search->context.rank);
    evidence_free(&search->evidence);
    lookahead_free(&search->lookahead);
    free(search->probe_cost);
    free(search->loss);
    free(search->preferred);
    set_list_free(&search->known);
    set_list_free(&search->kept);
    map_free(&search->signatures, free);
    free(search);
}

static size_t copies_in_flight(const SetSearch *search, const Bitset *units) {
    size_t copies = 0;
    vec_each (probe, &search->context.in_flight)
        copies += bitset_equal((*probe)->units, units);
    return copies;
}

const SetProbe *set_search_propose(SetSearch *search) {
    vec_each (item, &search->lookahead) {
        if (copies_in_flight(search, item->step.units) > item->repeat)
            continue;
        RunningProbe *running = mem_alloc(1, sizeof *running);
        running->step = item->step;
        running->step.units = bitset_copy(item->step.units);
        running->probe = (SetProbe){search->tickets++, running->step.units};
        vec_push(&search->context.in_flight, &running->probe);
        return &running->probe;
    }
    return NULL;
}

bool set_search_wants(SetSearch *search, const SetProbe *probe) {
    vec_each (item, &search->lookahead)
        if (bitset_equal(item->step.units, probe->units))
            return true;
    /* It has been paid for in part, so it goes on until its verdict can be inferred. */
    return search->lookahead.count && !evidence_implies_pass(&search->evidence, probe->units) &&
           !evidence_implies_failure(&search->evidence, probe->units);
}

static const char *intern(SetSearch *search, const char *signature) {
    signature = signature ? signature : "";
    if (!map_get(&search->signatures, signature))
        map_put(&search->signatures, signature, str_dup(signature));
    return map_get(&search->signatures, signature);
}

static void record(SetSearch *search, const RunningProbe *running, const SetVerdict *given) {
    SetVerdict verdict = {.outcome = given->outcome, .signature = intern(search, given->signature)};
    if (given->outcome == OUTCOME_FAIL && given->suspects) {
        Bitset *suspects = bitset_copy(given->suspects);
        bitset_intersect(suspects, running->step.units);
        vec_push(&search->kept, suspects);
        verdict.suspects = suspects;
    }
    vec_push(&search->kept, running->step.units);
    evidence_record(&search->evidence, &running->step, running->probe.ticket, verdict);
    lookahead_free(&search->lookahead);
    search->lookahead = lookahead_new(&search->evidence);
}

static RunningProbe *remove_in_flight(SetContext *context, const SetProbe *probe) {
    size_t place = 0;
    while (context->in_flight.items[place] != probe)
        place++;
    RunningProbe *running = (RunningProbe *)context->in_flight.items[place];
    context->in_flight.items[place] = context->in_flight.items[--context->in_flight.count];
    return running;
}

void set_search_observe(SetSearch *search, const SetProbe *probe, const SetVerdict *verdict) {
    RunningProbe *running = remove_in_flight(&search->context, probe);
    if (verdict->outcome == OUTCOME_CANCELLED || verdict->outcome == OUTCOME_BROKEN)
        free(running->step.units);
    else
        record(search, running, verdict);
    free(running);
}

SetAnswer set_search_answer(SetSearch *search) {
    return set_answer_from(&search->evidence, !search->lookahead.count);
}
