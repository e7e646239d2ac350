/* The face of the set search: it owns what callers hand over, and tracks the probes in flight. */
#include <math.h>

#include "base/map.h"
#include "base/str.h"
#include "strategies/sets/agenda.h"
#include "strategies/sets/answer.h"
#include "strategies/sets/flake_model.h"

typedef struct {
    SetProbe probe; /* first, so that a probe leads back to its flight */
    SetStep step;
} Flight;

struct SetSearch {
    SetTerms terms;
    Evidence evidence;
    Agenda agenda; /* empty once the search is over */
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
    SetProblem *problem = &search->terms.problem;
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

static int by_turn(const void *left_item, const void *right_item, void *context) {
    const SetProblem *problem = context;
    size_t left = *(const size_t *)left_item, right = *(const size_t *)right_item;
    if (bitset_has(problem->preferred, left) != bitset_has(problem->preferred, right))
        return bitset_has(problem->preferred, left) ? 1 : -1;
    if (problem->probe_cost && problem->probe_cost[left] != problem->probe_cost[right])
        return problem->probe_cost[left] < problem->probe_cost[right] ? -1 : 1;
    return (left > right) - (left < right);
}

static void order_units(SetTerms *terms) {
    size_t count = terms->problem.count;
    terms->order = mem_alloc(count, sizeof(size_t));
    terms->rank = mem_alloc(count, sizeof(size_t));
    for (size_t unit = 0; unit < count; unit++)
        terms->order[unit] = unit;
    qsort_r(terms->order, count, sizeof(size_t), by_turn, &terms->problem);
    for (size_t place = 0; place < count; place++)
        terms->rank[terms->order[place]] = place;
}

SetSearch *set_search_new(const SetProblem *problem) {
    SetSearch *search = mem_alloc(1, sizeof *search);
    copy_problem(search, problem);
    order_units(&search->terms);
    search->terms.risk = problem->confidence > 0 ? fmax(1 - problem->confidence, 1e-9) : 0.01;
    search->terms.sure_passes = luck_passes_for(search->terms.risk / 2);
    search->evidence = evidence_new(&search->terms);
    search->agenda = agenda_new(&search->evidence);
    return search;
}

static void free_sets(SetList *sets) {
    vec_each (set, sets)
        free(*set);
    vec_free(sets);
}

void set_search_free(SetSearch *search) {
    if (!search)
        return;
    vec_each (probe, &search->terms.flying) {
        free((*probe)->units);
        free(*probe);
    }
    vec_free(&search->terms.flying);
    free(search->terms.order);
    free(search->terms.rank);
    evidence_free(&search->evidence);
    agenda_free(&search->agenda);
    free(search->probe_cost);
    free(search->loss);
    free(search->preferred);
    free_sets(&search->known);
    free_sets(&search->kept);
    map_free(&search->signatures, free);
    free(search);
}

static size_t copies_in_flight(const SetSearch *search, const Bitset *units) {
    size_t copies = 0;
    vec_each (probe, &search->terms.flying)
        copies += bitset_equal((*probe)->units, units);
    return copies;
}

const SetProbe *set_search_propose(SetSearch *search) {
    vec_each (item, &search->agenda) {
        if (copies_in_flight(search, item->step.units) > item->repeat)
            continue;
        Flight *flight = mem_alloc(1, sizeof *flight);
        flight->step = item->step;
        flight->step.units = bitset_copy(item->step.units);
        flight->probe = (SetProbe){search->tickets++, flight->step.units};
        vec_push(&search->terms.flying, &flight->probe);
        return &flight->probe;
    }
    return NULL;
}

bool set_search_wants(SetSearch *search, const SetProbe *probe) {
    vec_each (item, &search->agenda)
        if (bitset_equal(item->step.units, probe->units))
            return true;
    /* It has been paid for in part, so it goes on for as long as its verdict would be news. */
    return search->agenda.count && !evidence_clears(&search->evidence, probe->units) &&
           !evidence_condemns(&search->evidence, probe->units);
}

static const char *intern(SetSearch *search, const char *signature) {
    signature = signature ? signature : "";
    if (!map_get(&search->signatures, signature))
        map_put(&search->signatures, signature, str_dup(signature));
    return map_get(&search->signatures, signature);
}

static void record(SetSearch *search, const Flight *flight, const SetVerdict *given) {
    SetVerdict verdict = {.outcome = given->outcome, .signature = intern(search, given->signature)};
    if (given->outcome == OUTCOME_FAIL && given->suspects) {
        Bitset *suspects = bitset_copy(given->suspects);
        bitset_intersect(suspects, flight->step.units);
        vec_push(&search->kept, suspects);
        verdict.suspects = suspects;
    }
    vec_push(&search->kept, flight->step.units);
    evidence_record(&search->evidence, &flight->step, flight->probe.ticket, verdict);
    agenda_free(&search->agenda);
    search->agenda = agenda_new(&search->evidence);
}

static Flight *land(SetTerms *terms, const SetProbe *probe) {
    size_t place = 0;
    while (terms->flying.items[place] != probe)
        place++;
    Flight *flight = (Flight *)terms->flying.items[place];
    terms->flying.items[place] = terms->flying.items[--terms->flying.count];
    return flight;
}

void set_search_observe(SetSearch *search, const SetProbe *probe, const SetVerdict *verdict) {
    Flight *flight = land(&search->terms, probe);
    if (verdict->outcome == OUTCOME_CANCELLED || verdict->outcome == OUTCOME_BROKEN)
        free(flight->step.units);
    else
        record(search, flight, verdict);
    free(flight);
}

SetAnswer set_search_answer(SetSearch *search) {
    return set_answer_from(&search->evidence, !search->agenda.count);
}
