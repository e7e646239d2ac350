/* This is the minimum hitting set problem. A set is "met" once the list has one of its members.
 * Groups of sets that share no unit are solved separately. Each starts from a greedy list, which
 * branch and bound then improves within a limit on work. */
#include "strategies/sets/hitting_set.h"

enum { WORK_LIMIT = 2000000 }; /* units looked at, for one group */

typedef VEC(size_t) Units;
typedef VEC(Units) Group;

/* The criteria of a cost, the most important first. */
enum { LENGTH, LAST_RESORT, LOSS, UNPREFERRED, EARLINESS, CRITERIA };
typedef struct {
    double of[CRITERIA];
} Cost;

typedef struct {
    const SetContext *context;
    const Bitset *last_resort;
    Group group;
    Bitset *taken, *banned, *packed, *best;
    Cost best_cost;
    size_t work;
} Solver;

static Cost cost_with(const Solver *solver, Cost cost, size_t unit) {
    const SetProblem *problem = &solver->context->problem;
    cost.of[LENGTH] += 1;
    cost.of[LAST_RESORT] += bitset_has(solver->last_resort, unit);
    cost.of[LOSS] += problem->loss[unit];
    cost.of[UNPREFERRED] += !bitset_has(problem->preferred, unit);
    /* Excluding a unit late in the order keeps the prefixes that have passed usable. */
    cost.of[EARLINESS] += (double)(problem->count - solver->context->rank[unit]);
    return cost;
}

static bool cheaper(Cost left, Cost right) {
    for (size_t i = 0; i < CRITERIA; i++)
        if (left.of[i] < right.of[i] - 1e-9 || left.of[i] > right.of[i] + 1e-9)
            return left.of[i] < right.of[i];
    return false;
}

static size_t members_in(const Units *set, const Bitset *units) {
    size_t count = 0;
    vec_each (unit, set)
        count += bitset_has(units, *unit);
    return count;
}

/* The unit in most unmet sets, or the count of units when all are met. `degree` is left zeroed. */
static size_t most_frequent_unit(const Solver *solver, size_t *degree) {
    size_t none = solver->best->size, best = none;
    vec_each (set, &solver->group) {
        if (members_in(set, solver->best))
            continue;
        vec_each (unit, set) {
            degree[*unit]++;
            if (best == none || degree[*unit] > degree[best] ||
                (degree[*unit] == degree[best] &&
                 cheaper(cost_with(solver, (Cost){0}, *unit), cost_with(solver, (Cost){0}, best))))
                best = *unit;
        }
    }
    vec_each (set, &solver->group)
        vec_each (unit, set)
            degree[*unit] = 0;
    return best;
}

static void drop_needless(Solver *solver) {
    solver->best_cost = (Cost){0};
    bitset_each (unit, solver->best) {
        bitset_remove(solver->best, unit);
        vec_each (set, &solver->group)
            if (!members_in(set, solver->best)) {
                bitset_add(solver->best, unit);
                solver->best_cost = cost_with(solver, solver->best_cost, unit);
                break;
            }
    }
}

/* Adds a lower bound on what the unmet sets will cost: sets with no unit in common each need a
 * unit of their own. Returns the unmet set that leaves the fewest choices. */
static const Units *bound(Solver *solver, Cost *cost) {
    const Units *tightest = NULL;
    size_t fewest = SIZE_MAX;
    bitset_clear(solver->packed);
    vec_each (set, &solver->group) {
        solver->work += set->count;
        if (members_in(set, solver->taken))
            continue;
        size_t choices = set->count - members_in(set, solver->banned);
        if (choices < fewest) {
            fewest = choices;
            tightest = set;
        }
        if (members_in(set, solver->packed))
            continue;
        Cost least = {.of[LENGTH] = 1e18};
        vec_each (unit, set) {
            if (bitset_has(solver->banned, *unit))
                continue;
            bitset_add(solver->packed, *unit);
            Cost with = cost_with(solver, *cost, *unit);
            least = cheaper(with, least) ? with : least;
        }
        *cost = least;
    }
    return tightest;
}

static void branch(Solver *solver, Cost cost) {
    Cost least = cost;
    const Units *set = bound(solver, &least);
    if (!cheaper(least, solver->best_cost))
        return;
    if (!set) {
        bitset_assign(solver->best, solver->taken);
        solver->best_cost = cost;
        return;
    }
    Units tried = {0};
    vec_each (unit, set) {
        if (bitset_has(solver->banned, *unit) || solver->work > WORK_LIMIT)
            continue;
        bitset_add(solver->taken, *unit);
        branch(solver, cost_with(solver, cost, *unit));
        bitset_remove(solver->taken, *unit);
        bitset_add(solver->banned, *unit);
        vec_push(&tried, *unit);
    }
    vec_each (unit, &tried)
        bitset_remove(solver->banned, *unit);
    vec_free(&tried);
}

static bool solve_group(Solver *solver, size_t *degree) {
    bitset_clear(solver->best);
    for (size_t unit; (unit = most_frequent_unit(solver, degree)) < solver->best->size;)
        bitset_add(solver->best, unit);
    drop_needless(solver);
    solver->work = 0;
    branch(solver, (Cost){0});
    drop_needless(solver);
    return solver->work <= WORK_LIMIT;
}

/* Moves the last of `rest` into the group, with every set that is linked to it by shared units. */
static void take_group(Solver *solver, Group *rest) {
    bitset_clear(solver->packed);
    for (size_t i = rest->count; i-- > 0;) {
        Units set = rest->items[i];
        if (solver->group.count && !members_in(&set, solver->packed))
            continue;
        vec_each (unit, &set)
            bitset_add(solver->packed, *unit);
        vec_push(&solver->group, set);
        rest->items[i] = rest->items[--rest->count];
        i = rest->count;
    }
}

/* Puts the units that fail alone on the list, and returns the sets that they leave unmet. */
static Group take_singles(const BorrowedSets *sets, Bitset *list) {
    BorrowedSets larger = {0};
    vec_each (set, sets) {
        size_t first = bitset_next(*set, 0);
        if (first < list->size && bitset_next(*set, first + 1) == list->size)
            bitset_add(list, first);
        else if (first < list->size)
            vec_push(&larger, *set);
    }
    Group rest = {0};
    vec_each (set, &larger) {
        if (bitset_overlaps(*set, list))
            continue;
        Units units = {0};
        bitset_each (unit, *set)
            vec_push(&units, unit);
        vec_push(&rest, units);
    }
    vec_free(&larger);
    return rest;
}

bool hitting_set_choose(const SetContext *context, const Bitset *last_resort,
                        const BorrowedSets *sets, Bitset *list) {
    bitset_clear(list);
    Group rest = take_singles(sets, list);
    Solver solver = {.context = context,
                     .last_resort = last_resort,
                     .taken = bitset_new(list->size),
                     .banned = bitset_new(list->size),
                     .packed = bitset_new(list->size),
                     .best = bitset_new(list->size)};
    size_t *degree = mem_alloc(list->size, sizeof *degree);
    bool shortest = true;
    while (rest.count) {
        take_group(&solver, &rest);
        shortest &= solve_group(&solver, degree);
        bitset_unite(list, solver.best);
        vec_each (set, &solver.group)
            vec_free(set);
        vec_free(&solver.group);
    }
    vec_free(&rest);
    free(degree);
    free(solver.taken);
    free(solver.banned);
    free(solver.packed);
    free(solver.best);
    return shortest;
}
