/* Plans a round of probes for failures that show in every run.
 *
 * Failures whose candidates overlap form a group, and share their probes. A group's candidates are
 * one region, or several where untestable candidates divide them. Each free slot goes to the region
 * that has the most weight for each slot so far. A region with N slots is then split into N + 1
 * parts of equal weight, and the candidates at the splits are probed. */
#include "strategies/history/state.h"

#define UNSHARED_WEIGHT 1e-6
/* A probe that costs this many times as much as another of its round is postponed, since the cheap
 * one's verdict may make it needless. */
#define MUCH_COSTLIER 4

typedef struct {
    Bitset *members;
    const Bitset *open;
    const double *weights;
    double beyond;   /* the weight of the candidate that is guilty if all members are cleared */
    double priority; /* its weight, reduced by the chance that none of it can be tested */
    size_t options;  /* how many members may be probed */
    size_t slots;
} Region;

typedef VEC(Region) Regions;

typedef struct {
    const Failure *first;
    Bitset *options;
    double *weights;
    bool busy;
} FailureGroup;

typedef VEC(FailureGroup) FailureGroups;

static double total_weight(const Bitset *members, const double *weights) {
    double total = 0;
    bitset_each (at, members)
        total += weights[at];
    return total;
}

/* The region takes ownership of `members`. */
static Region region_new(Bitset *members, const Bitset *open, const double *weights,
                         double beyond) {
    Region region = {members, open, weights, beyond,
                     .priority = total_weight(members, weights) + beyond};
    bitset_each (at, members)
        region.options += bitset_has(open, at);
    return region;
}

static void assign_slots(Region *regions, size_t count, size_t slots) {
    while (slots--) {
        Region *best = NULL;
        for (Region *region = regions; region < regions + count; region++)
            if (region->slots < region->options &&
                (!best || region->priority / (double)(region->slots + 1) >
                              best->priority / (double)(best->slots + 1)))
                best = region;
        if (!best)
            return;
        best->slots++;
    }
}

static size_t best_split(const HistorySearch *search, const Region *region) {
    AncestorSums ancestry = ancestor_sums_new(&search->graph, region->members, region->weights);
    double total = total_weight(region->members, region->weights) + region->beyond;
    size_t pieces = region->slots + 1, older_pieces = pieces / 2, best = HISTORY_NONE;
    double target = (double)older_pieces / (double)pieces, best_value = -1;
    for (size_t at = 0; at < ancestry.count; at++) {
        size_t candidate = ancestry.order[at];
        if (!bitset_has(region->open, candidate))
            continue;
        double share = fmin(ancestry.weight[at] / total, 1);
        double value = entropy(rescale_share(share, target)) / cost_of(search, candidate);
        if (value > best_value) {
            best_value = value;
            best = candidate;
        }
    }
    ancestor_sums_free(&ancestry);
    return best;
}

static void split_region(HistorySearch *search, const Region *region) {
    if (!region->slots)
        return;
    size_t split = best_split(search, region);
    vec_push(&search->planned, split);
    if (region->slots == 1)
        return;
    Bitset *older = graph_ancestors(&search->graph, split), *newer = bitset_copy(region->members);
    bitset_subtract(newer, older);
    bitset_intersect(older, region->members);
    bitset_remove(older, split);
    Region halves[] = {region_new(older, region->open, region->weights, region->weights[split]),
                       region_new(newer, region->open, region->weights, region->beyond)};
    assign_slots(halves, COUNT_OF(halves), region->slots - 1);
    for (size_t half = 0; half < COUNT_OF(halves); half++) {
        split_region(search, &halves[half]);
        free(halves[half].members);
    }
}

static bool same_position(const Testability *left, const Testability *right) {
    return left->before == right->before && left->inside == right->inside &&
           left->after == right->after;
}

/* Inside an untestable stretch we look for any testable candidate, so the probes are spread evenly,
 * wherever the weights point. */
static void even_out_weights(const Bitset *members, double *weights) {
    double mean = total_weight(members, weights) / (double)bitset_count(members);
    bitset_each (at, members)
        weights[at] = mean;
}

/* Takes the first candidate out of `rest`, with all that lie in the same position relative to the
 * untestable ones, and makes a region of them. */
static Region take_region(const FailureGroup *group, const Testability *testability, Bitset *rest) {
    const Testability *position = &testability[bitset_next(rest, 0)];
    Bitset *members = bitset_new(rest->size);
    bitset_each (at, rest) {
        if (same_position(position, &testability[at]))
            bitset_add(members, at);
    }
    bitset_subtract(rest, members);
    if (position->inside)
        even_out_weights(members, group->weights);
    double mean = total_weight(members, group->weights) / (double)bitset_count(members);
    Region region = region_new(members, group->options, group->weights,
                               position->before || position->inside ? mean : 0);
    region.priority = (region.priority - region.beyond) * (1 - position->certainty);
    return region;
}

static void add_regions(const HistorySearch *search, const FailureGroup *group, Regions *regions) {
    Bitset *rest = bitset_copy(group->first->bounds.possible);
    Testability *testability = stretch_testability(search, group->first);
    if (!testability) {
        vec_push(regions, region_new(rest, group->options, group->weights, 0));
        return;
    }
    bitset_subtract(rest, group->first->untestable);
    while (bitset_overlaps(rest, group->options))
        vec_push(regions, take_region(group, testability, rest));
    free(rest);
    free(testability);
}

static double prior_of(const HistorySearch *search, const Failure *failure, size_t candidate) {
    const Bitset *unshared = failure->bounds.unshared;
    bool unlikely = candidate < search->old_count || (unshared && bitset_has(unshared, candidate));
    return weight_of(failure, candidate) * (unlikely ? UNSHARED_WEIGHT : 1);
}

/* Sums the weights of all failures that have the same candidates as `first`. Each failure's weights
 * are scaled to a total of 1, so that all count equally. */
static double *group_weights(const HistorySearch *search, const Failure *first) {
    double *weights = mem_alloc(search->graph.count, sizeof *weights);
    const Bitset *possible = first->bounds.possible;
    vec_each (failure, &search->failures) {
        if (failure->bounds.status != HISTORY_OPEN ||
            !bitset_equal(failure->bounds.possible, possible))
            continue;
        double total = 0;
        bitset_each (at, possible)
            total += prior_of(search, failure, at);
        bitset_each (at, possible)
            weights[at] += prior_of(search, failure, at) / total;
    }
    return weights;
}

/* The candidates that a round may probe. The ends are left out, since search.c proposes those. */
static Bitset *inner_options(const HistorySearch *search, const Failure *failure) {
    Bitset *options = bitset_copy(failure->bounds.open);
    for (size_t end = 0; end < search->old_count; end++)
        bitset_remove(options, end);
    bitset_remove(options, new_end(search));
    return options;
}

static FailureGroups group_failures(const HistorySearch *search, const Bitset *busy) {
    FailureGroups groups = {0};
    Bitset *taken = bitset_new(search->graph.count);
    for (size_t index = 0; index < search->failures.count; index++) {
        const Failure *failure = &search->failures.items[index];
        Bitset *options = inner_options(search, failure);
        if (bitset_count(options) && !bitset_overlaps(options, taken)) {
            bitset_unite(taken, options);
            vec_push(&groups, (FailureGroup){failure, options, .busy = bitset_has(busy, index)});
        } else
            free(options);
    }
    free(taken);
    return groups;
}

static void postpone_costly_probes(HistorySearch *search, size_t first) {
    IndexList *planned = &search->planned;
    double cheapest = INFINITY;
    for (size_t at = first; at < planned->count; at++)
        cheapest = fmin(cheapest, cost_of(search, planned->items[at]));
    size_t kept = first;
    for (size_t at = first; at < planned->count; at++)
        if (cost_of(search, planned->items[at]) < cheapest * MUCH_COSTLIER)
            planned->items[kept++] = planned->items[at];
    planned->count = kept;
}

/* A group that is waiting for verdicts keeps its share of the slots, since it may be able to use
 * them in a moment. */
static size_t share_of_slots(const HistorySearch *search, const FailureGroups *groups,
                             size_t free_slots) {
    size_t ready = 0;
    vec_each (group, groups)
        ready += !group->busy;
    size_t share = ready ? (search->slots * ready + groups->count - 1) / groups->count : 0;
    return share < free_slots ? share : free_slots;
}

void round_plan(HistorySearch *search, const Bitset *busy, size_t free_slots) {
    FailureGroups groups = group_failures(search, busy);
    size_t slots = share_of_slots(search, &groups, free_slots), served = 0;
    Regions regions = {0};
    vec_each (group, &groups) {
        if (group->busy || served++ >= slots)
            continue;
        group->weights = group_weights(search, group->first);
        add_regions(search, group, &regions);
    }
    size_t earlier = search->planned.count;
    assign_slots(regions.items, regions.count, slots);
    vec_each (region, &regions) {
        split_region(search, region);
        free(region->members);
    }
    postpone_costly_probes(search, earlier);
    vec_each (group, &groups) {
        free(group->options);
        free(group->weights);
    }
    vec_free(&regions);
    vec_free(&groups);
}
