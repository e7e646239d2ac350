/* The entry points of the history search. They keep the verdicts and the pending probes.
 *
 * The verdicts of a round arrive one by one, and a probe that was chosen on half of them would
 * split the remaining candidates unevenly. So a failure gets no new round while it still waits for
 * a probe of the last one. */
#include "strategies/history/state.h"

HistorySearch *history_search_new(const HistoryProblem *problem) {
    HistorySearch *search = mem_alloc(1, sizeof *search);
    *search = (HistorySearch){
        .graph = graph_new(problem),
        .old_count = problem->old_count,
        .slots = problem->slots ? problem->slots : 1,
        .find_fix = problem->find_fix,
        .flaky = problem->flaky,
        .doubts_old_ends = problem->doubts_old_ends,
        .confidence = fmin(problem->confidence, 1 - 1e-9),
        .skipped = problem->skipped ? bitset_copy(problem->skipped) : bitset_new(problem->count),
    };
    return search;
}

static void pending_probe_free(PendingProbe *pending) {
    vec_free(&pending->probe.failures);
    free(pending);
}

void history_search_free(HistorySearch *search) {
    if (!search)
        return;
    vec_each (failure, &search->failures) {
        vec_free(&failure->runs);
        free(failure->failed);
        free(failure->passed);
        free(failure->untestable);
        free(failure->weights);
        bounds_free(&failure->bounds);
    }
    vec_each (pending, &search->pending)
        pending_probe_free(*pending);
    vec_free(&search->failures);
    vec_free(&search->pending);
    vec_free(&search->planned);
    free(search->costs);
    free(search->skipped);
    graph_free(&search->graph);
    free(search);
}

size_t history_search_add_failure(HistorySearch *search) {
    size_t count = search->graph.count;
    vec_push(&search->failures, (Failure){.failed = bitset_new(count),
                                          .passed = bitset_new(count),
                                          .untestable = bitset_new(count),
                                          .stale = true});
    return search->failures.count - 1;
}

void history_search_reopen(HistorySearch *search, size_t failure) {
    Failure *tracked = &search->failures.items[failure];
    tracked->runs.count = tracked->fails = tracked->passes = 0;
    bitset_clear(tracked->failed);
    bitset_clear(tracked->passed);
    bitset_clear(tracked->untestable);
    tracked->stale = true;
}

/* Under `flaky`, a candidate that gives a verdict now and then is still worth repeating. */
static bool is_untestable(const HistorySearch *search, const Failure *failure, size_t candidate) {
    size_t verdicts = 0, unknowns = 0;
    vec_each (run, &failure->runs) {
        if (run->candidate == candidate)
            ++*(run->outcome == OUTCOME_UNKNOWN ? &unknowns : &verdicts);
    }
    return !verdicts || (search->flaky && unknowns > 2 * verdicts + 2);
}

void history_search_observe(HistorySearch *search, size_t failure, size_t candidate,
                            Outcome outcome) {
    Failure *tracked = &search->failures.items[failure];
    if (outcome == OUTCOME_FAIL) {
        bitset_add(tracked->failed, candidate);
        tracked->fails++;
    } else if (outcome == OUTCOME_PASS) {
        bitset_add(tracked->passed, candidate);
        tracked->passes++;
    } else if (outcome != OUTCOME_UNKNOWN)
        return;
    vec_push(&tracked->runs, (Observation){candidate, outcome});
    if (is_untestable(search, tracked, candidate))
        bitset_add(tracked->untestable, candidate);
    else
        bitset_remove(tracked->untestable, candidate);
    tracked->stale = true;
}

static void set_factor(float **factors, size_t count, size_t candidate, double factor) {
    if (!*factors) {
        *factors = mem_alloc(count, sizeof **factors);
        for (size_t at = 0; at < count; at++)
            (*factors)[at] = 1;
    }
    (*factors)[candidate] = (float)fmin(fmax(factor, 1e-6), 1e6);
}

void history_search_set_weight(HistorySearch *search, size_t failure, size_t candidate,
                               double weight) {
    set_factor(&search->failures.items[failure].weights, search->graph.count, candidate, weight);
}

void history_search_set_cost(HistorySearch *search, size_t candidate, double cost) {
    set_factor(&search->costs, search->graph.count, candidate, cost);
}

static const Bounds *bounds_of(HistorySearch *search, size_t failure) {
    bounds_update(search, &search->failures.items[failure]);
    return &search->failures.items[failure].bounds;
}

static bool asks_for(HistorySearch *search, size_t failure, size_t candidate) {
    const Bounds *bounds = bounds_of(search, failure);
    return bounds->status == HISTORY_OPEN && !bounds->too_rare &&
           bitset_has(bounds->open, candidate);
}

/* Under `flaky`, a run that has started is allowed to finish. Failing runs may end sooner or later
 * than passing ones, so cancelling the slow ones would bias the rate, or lose the hang that refutes
 * a confident answer. */
static bool waits_for(HistorySearch *search, size_t failure, size_t candidate) {
    if (!search->flaky)
        return asks_for(search, failure, candidate);
    const Bounds *bounds = bounds_of(search, failure);
    return bounds->status == HISTORY_OPEN ||
           (bitset_has(bounds->open, candidate) &&
            (search->find_fix || candidate != bounds->oldest_changed));
}

bool history_search_wants(HistorySearch *search, const HistoryProbe *probe) {
    vec_each (failure, &probe->failures) {
        if (waits_for(search, *failure, probe->candidate))
            return true;
    }
    return false;
}

static bool is_pending(const HistorySearch *search, size_t candidate) {
    vec_each (pending, &search->pending) {
        if ((*pending)->probe.candidate == candidate)
            return true;
    }
    return false;
}

static bool anyone_asks_for(HistorySearch *search, size_t candidate) {
    for (size_t failure = 0; failure < search->failures.count; failure++)
        if (asks_for(search, failure, candidate))
            return true;
    return false;
}

static bool is_end(const HistorySearch *search, size_t candidate) {
    return candidate < search->old_count || candidate == new_end(search);
}

/* A pass anywhere else makes a probe of an old end needless, so that waits until nothing else is
 * left to try. */
static bool needs_end_now(HistorySearch *search, size_t failure, size_t end) {
    if (!asks_for(search, failure, end))
        return false;
    return end == new_end(search) || search->doubts_old_ends ||
           bitset_next(bounds_of(search, failure)->open, search->old_count) >= new_end(search);
}

static size_t unchecked_end(HistorySearch *search) {
    for (size_t turn = 0; turn <= search->old_count; turn++) {
        size_t end = turn < search->old_count ? turn : new_end(search);
        for (size_t failure = 0; failure < search->failures.count; failure++)
            if (needs_end_now(search, failure, end) && !is_pending(search, end))
                return end;
    }
    return HISTORY_NONE;
}

/* Returns the next planned candidate, and drops those that no failure needs any more. A candidate
 * that is already being probed for other failures stays planned. */
static size_t take_planned(HistorySearch *search) {
    size_t taken = HISTORY_NONE, kept = 0;
    vec_each (candidate, &search->planned) {
        if (!anyone_asks_for(search, *candidate))
            continue;
        if (taken == HISTORY_NONE && !is_pending(search, *candidate))
            taken = *candidate;
        else
            search->planned.items[kept++] = *candidate;
    }
    search->planned.count = kept;
    return taken;
}

/* Probes that nobody needs any more will be cancelled, so their slots count as free. */
static void plan_round(HistorySearch *search) {
    Bitset *busy = bitset_new(search->failures.count);
    size_t used = search->planned.count;
    vec_each (pending, &search->pending) {
        const HistoryProbe *probe = &(*pending)->probe;
        used += history_search_wants(search, probe);
        vec_each (failure, &probe->failures) {
            if (!is_end(search, probe->candidate) && asks_for(search, *failure, probe->candidate))
                bitset_add(busy, *failure);
        }
    }
    vec_each (candidate, &search->planned) {
        for (size_t failure = 0; failure < search->failures.count; failure++)
            if (asks_for(search, failure, *candidate))
                bitset_add(busy, failure);
    }
    if (used < search->slots)
        round_plan(search, busy, search->slots - used);
    free(busy);
}

static size_t next_of_round(HistorySearch *search) {
    if (!search->pending.count)
        search->planned.count = 0;
    size_t candidate = unchecked_end(search);
    if (candidate == HISTORY_NONE)
        candidate = take_planned(search);
    if (candidate != HISTORY_NONE)
        return candidate;
    plan_round(search);
    return take_planned(search);
}

static size_t free_slot(const HistorySearch *search) {
    Bitset *slots = bitset_full(search->slots);
    vec_each (pending, &search->pending)
        bitset_remove(slots, (*pending)->slot);
    size_t slot = bitset_next(slots, 0);
    free(slots);
    return slot;
}

const HistoryProbe *history_search_propose(HistorySearch *search) {
    if (search->pending.count >= search->slots)
        return NULL;
    for (size_t failure = 0; failure < search->failures.count; failure++)
        bounds_update(search, &search->failures.items[failure]);
    size_t slot = free_slot(search);
    size_t candidate = search->flaky ? flaky_probe_choose(search, slot) : next_of_round(search);
    if (candidate == HISTORY_NONE)
        return NULL;
    PendingProbe *pending = mem_alloc(1, sizeof *pending);
    *pending = (PendingProbe){.probe.candidate = candidate, .slot = slot};
    for (size_t failure = 0; failure < search->failures.count; failure++)
        if (asks_for(search, failure, candidate))
            vec_push(&pending->probe.failures, failure);
    vec_push(&search->pending, pending);
    return &pending->probe;
}

void history_search_finish(HistorySearch *search, const HistoryProbe *probe) {
    vec_each (pending, &search->pending) {
        if (&(*pending)->probe != probe)
            continue;
        pending_probe_free(*pending);
        *pending = search->pending.items[--search->pending.count];
        return;
    }
}

double history_search_chance_at_boundary(HistorySearch *search, size_t failure, size_t candidate) {
    const Bounds *bounds = bounds_of(search, failure);
    double near = 0, total = 0;
    bitset_each (at, bounds->possible) {
        Parents parents = graph_parents(&search->graph, at);
        bool is_near = at == candidate;
        vec_each (parent, &parents)
            is_near |= *parent == candidate;
        double weight =
            at < search->old_count ? 0 : weight_of(&search->failures.items[failure], at);
        near += is_near ? weight : 0;
        total += weight;
    }
    return total > 0 ? near / total : 1;
}

static void list_possible(const Failure *failure, HistoryAnswer *answer) {
    bitset_each (at, failure->bounds.possible) {
        vec_push(&answer->candidates, at);
        if (answer->likeliest == HISTORY_NONE ||
            weight_of(failure, at) >= weight_of(failure, answer->likeliest))
            answer->likeliest = at;
    }
}

HistoryAnswer history_search_answer(HistorySearch *search, size_t failure) {
    const Bounds *bounds = bounds_of(search, failure);
    const Failure *tracked = &search->failures.items[failure];
    HistoryAnswer answer = {
        .status = bounds->status,
        .culprit = bounds->culprit,
        .likeliest = HISTORY_NONE,
        .boundary = bounds->oldest_changed,
        .confidence = 1,
        .rate = 1,
        .came_and_went = bounds->came_and_went,
        .erratic = !search->flaky && bitset_overlaps(tracked->failed, tracked->passed),
    };
    if (bounds->misses)
        posterior_answer(search, tracked, &answer);
    else
        list_possible(tracked, &answer);
    return answer;
}

void history_answer_free(HistoryAnswer *answer) {
    vec_free(&answer->candidates);
}
