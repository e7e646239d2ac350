/* Planted faults, their verdicts, and the loop that a controller would run. */
#include "tests/sim/sets_world.h"

#include <math.h>
#include <stdio.h>

enum { MOST_VERDICTS = 20000 }; /* verdicts, after which a search is left unfinished */

const SetShape SET_MIX[10] = {{80, {1}},    {80, {1, 1, 1}}, {80, {1, 1, 1, 1, 1, 1, 1, 1, 1}},
                              {80, {2}},    {80, {3}},       {80, {1, 1, 2}},
                              {80, {2, 2}}, {2000, {1}},     {2000, {1, 1, 1, 1, 1}},
                              {2000, {2}}};

double set_shape_bits(const SetShape *shape) {
    double bits = 0;
    size_t left = shape->count, alike = 0;
    for (const size_t *size = shape->sizes; *size; size++) {
        for (size_t member = 1; member <= *size; member++)
            bits += log2((double)left-- / (double)member);
        alike = size > shape->sizes && *size == size[-1] ? alike + 1 : 1;
        bits -= log2((double)alike);
    }
    return bits;
}

static uint64_t scramble(uint64_t value) {
    for (int round = 0; round < 3; round++)
        value = (value ^ value >> 31) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return value ^ value >> 29;
}

size_t set_world_below(SetWorld *world, size_t limit) {
    return scramble(world->random++) % limit;
}

SetWorld set_world_new(size_t count, uint64_t seed) {
    return (SetWorld){.count = count,
                      .random = scramble(seed),
                      .used = bitset_new(count),
                      .weights = mem_alloc(count, sizeof(double))};
}

void set_world_free(SetWorld *world) {
    vec_each (fault, &world->faults) {
        free(fault->units);
        free(fault->unless);
    }
    vec_free(&world->faults);
    free(world->used);
    free(world->weights);
}

Bitset *set_world_pick(SetWorld *world, size_t size) {
    Bitset *units = bitset_new(world->count);
    while (size) {
        size_t unit = set_world_below(world, world->count);
        if (bitset_has(world->used, unit))
            continue;
        bitset_add(world->used, unit);
        bitset_add(units, unit);
        size--;
    }
    return units;
}

PlantedSet *set_world_plant(SetWorld *world, Bitset *units) {
    vec_push(&world->faults, (PlantedSet){units, bitset_new(world->count), 1, OUTCOME_FAIL});
    return &world->faults.items[world->faults.count - 1];
}

void set_world_scatter(SetWorld *world, const size_t *sizes) {
    for (; *sizes; sizes++)
        set_world_plant(world, set_world_pick(world, *sizes));
}

size_t set_world_hub(SetWorld *world, size_t spokes) {
    Bitset *centre = set_world_pick(world, 1);
    for (size_t i = 0; i < spokes; i++)
        bitset_unite(set_world_plant(world, set_world_pick(world, 1))->units, centre);
    size_t unit = bitset_next(centre, 0);
    free(centre);
    return unit;
}

void set_world_limit(SetWorld *world, size_t together, size_t among) {
    Bitset *heavy = set_world_pick(world, among);
    bitset_each (unit, heavy)
        world->weights[unit] = 1;
    world->limit = (double)together - 0.5;
    free(heavy);
}

void set_world_weigh(SetWorld *world, size_t among, size_t percent) {
    Bitset *heavy = set_world_pick(world, among);
    bitset_each (unit, heavy) {
        world->weights[unit] = (double)(1 + set_world_below(world, 100));
        world->limit += world->weights[unit] * (double)percent / 100;
    }
    free(heavy);
}

Bitset *set_world_draw(SetWorld *world, size_t size) {
    Bitset *units = bitset_new(world->count);
    while (size--)
        bitset_add(units, set_world_below(world, world->count));
    return units;
}

static bool holds(const PlantedSet *fault, const Bitset *units) {
    return bitset_within(fault->units, units) && !bitset_overlaps(fault->unless, units);
}

static double sum_over(const double *amounts, const Bitset *units) {
    double sum = 0;
    bitset_each (unit, units)
        sum += amounts[unit];
    return sum;
}

static bool is_too_heavy(const SetWorld *world, const Bitset *units) {
    return world->limit > 0 && sum_over(world->weights, units) > world->limit;
}

Outcome set_world_truth(const SetWorld *world, const Bitset *units) {
    vec_each (fault, &world->faults)
        if (holds(fault, units))
            return fault->outcome;
    return is_too_heavy(world, units) ? OUTCOME_FAIL : OUTCOME_PASS;
}

static bool is_unjudgeable(const SetWorld *world, const Bitset *units) {
    uint64_t hash = 0;
    for (size_t i = 0; world->unknown_share > 0 && i < bitset_word_count(units); i++)
        hash = scramble(hash ^ units->words[i]);
    return (double)(hash % 1000) < 1000 * world->unknown_share;
}

static Bitset *name_suspects(SetWorld *world, const PlantedSet *fault) {
    Bitset *suspects = bitset_new(world->count);
    if (world->hints == HINTS_RIGHT)
        bitset_assign(suspects, fault->units);
    else if (world->hints == HINTS_PARTIAL && bitset_count(fault->units))
        bitset_add(suspects, bitset_next(fault->units, 0));
    else if (world->hints == HINTS_WRONG)
        for (int i = 0; i < 2; i++)
            bitset_add(suspects, set_world_below(world, world->count));
    return suspects;
}

static const PlantedSet *fault_that_shows(SetWorld *world, const Bitset *units) {
    vec_each (fault, &world->faults)
        if (holds(fault, units) && (double)set_world_below(world, 1000) < 1000 * fault->rate)
            return fault;
    return NULL;
}

static void finish_probe(SetWorld *world, SetSearch *search, const SetProbe *probe, SetRun *run) {
    const PlantedSet *fault = fault_that_shows(world, probe->units);
    Bitset *suspects = fault && world->hints ? name_suspects(world, fault) : NULL;
    char signature[32] = "failed";
    if (fault && world->own_signatures)
        snprintf(signature, sizeof signature, "fault %td", fault - world->faults.items);
    SetVerdict verdict = {OUTCOME_PASS, signature, suspects};
    if (is_unjudgeable(world, probe->units))
        verdict.outcome = OUTCOME_UNKNOWN;
    else if (fault || is_too_heavy(world, probe->units))
        verdict.outcome = fault ? fault->outcome : OUTCOME_FAIL;
    vec_push(&run->seen, (SeenProbe){probe->ticket, bitset_copy(probe->units), verdict.outcome});
    set_search_observe(search, probe, &verdict);
    free(suspects);
}

typedef struct {
    const SetProbe *probe;
    size_t round; /* in which it ends */
} Running;

typedef VEC(Running) Slots;

static void cancel_unwanted(SetSearch *search, Slots *slots, SetRun *run) {
    for (size_t i = slots->count; i-- > 0;)
        if (!set_search_wants(search, slots->items[i].probe)) {
            set_search_observe(search, slots->items[i].probe,
                               &(SetVerdict){.outcome = OUTCOME_CANCELLED});
            slots->items[i] = slots->items[--slots->count];
            run->cancelled++;
        }
}

/* Takes any probe that is due to end. Slots are refilled one by one, as a real controller's are. */
static Running take_finished(SetWorld *world, Slots *slots) {
    size_t chosen = set_world_below(world, slots->count);
    for (size_t i = 0; !world->shuffled && i < slots->count; i++)
        if (slots->items[i].round < slots->items[chosen].round)
            chosen = i;
    Running finished = slots->items[chosen];
    slots->items[chosen] = slots->items[--slots->count];
    return finished;
}

SetRun set_world_search(SetWorld *world, SetProblem problem) {
    problem.count = world->count;
    problem.slots = problem.slots ? problem.slots : 1;
    SetSearch *search = set_search_new(&problem);
    SetRun run = {0};
    Slots slots = {0};
    while (run.seen.count < (world->stop_after ? world->stop_after : MOST_VERDICTS)) {
        for (const SetProbe *probe;
             slots.count < problem.slots && (probe = set_search_propose(search));)
            vec_push(&slots, (Running){probe, run.rounds + 1});
        run.finished = !slots.count;
        if (run.finished)
            break;
        Running finished = take_finished(world, &slots);
        run.rounds = finished.round > run.rounds ? finished.round : run.rounds;
        if (problem.probe_cost)
            run.cost += sum_over(problem.probe_cost, finished.probe->units);
        finish_probe(world, search, finished.probe, &run);
        cancel_unwanted(search, &slots, &run);
    }
    run.answer = set_search_answer(search);
    vec_free(&slots);
    set_search_free(search);
    return run;
}

void set_run_free(SetRun *run) {
    vec_each (seen, &run->seen)
        free(seen->units);
    vec_free(&run->seen);
    set_answer_free(&run->answer);
}

size_t set_run_end(SetRun *run, SetWorld *world) {
    size_t probes = run->seen.count;
    set_run_free(run);
    set_world_free(world);
    return probes;
}

bool set_run_names_faults(const SetRun *run, const SetWorld *world) {
    size_t named = 0;
    vec_each (set, &run->answer.sets)
        vec_each (fault, &world->faults)
            named += set->minimal && bitset_equal(set->units, fault->units);
    return named == world->faults.count && named == run->answer.sets.count;
}

bool set_run_is_valid(const SetRun *run, const SetWorld *world) {
    Bitset *rest = bitset_full(world->count);
    bitset_subtract(rest, run->answer.exclude);
    bool valid = !bitset_count(rest) || set_world_truth(world, rest) == OUTCOME_PASS;
    free(rest);
    return valid;
}
