/* The chances come from a simple model. Faults of each size are scattered over the units at a
 * rate that is learnt from the faults found so far. A unit counts for more if a log names it, if
 * it was excluded before, or if it is in another failing set. A wrong estimate costs probes, but
 * never changes the answer. */
#include "strategies/sets/prefixes.h"

#include <math.h>

#include "strategies/sets/flake_model.h"

enum {
    MOST_MEMBERS = 64, /* of a fault, beyond the kept ones, that the prior allows for */
    KEPT_FOR_SPACING = 3,
};

/* Before any probe, the rates are as if SINGLES faults of one unit and PAIRS faults of two had
 * been found in the share SEARCHED of a suite. Larger faults are rarer than pairs by their size
 * to the power RARITY. The probe counts hardly depend on these values. */
static const double SINGLES = 0.5, PAIRS = 0.3, SEARCHED = 0.6, RARITY = 3.5;
/* A probe in flight is partly paid for, so it beats a somewhat better one. */
static const double IN_FLIGHT_PRIORITY = 1.5;

/* Of the passing sets that hold the kept units, the one that shares most units with `whole`. */
static const Bitset *widest_pass(const Evidence *evidence, const Bitset *whole,
                                 const Bitset *kept) {
    const Bitset *widest = NULL;
    size_t most = 0;
    Bitset *shared = bitset_new(whole->size);
    for (size_t i = evidence->probed_sets.count; i-- > 0;) {
        const ProbedSet *probed = &evidence->probed_sets.items[i];
        if (probed->size <= most || !probed->passes || evidence->flaky ||
            !bitset_within(kept, probed->units) ||
            (probed->contradicted && !bitset_within(probed->units, whole)))
            continue;
        bitset_assign(shared, probed->units);
        bitset_intersect(shared, whole);
        size_t count = bitset_count(shared);
        if (count > most) {
            most = count;
            widest = probed->units;
        }
    }
    free(shared);
    return widest;
}

static void append(Prefixes *prefixes, const Bitset *units) {
    const size_t *order = prefixes->evidence->context->order;
    for (size_t i = 0; i < units->size; i++)
        if (bitset_has(units, order[i]))
            prefixes->units[prefixes->count++] = order[i];
}

static void put_in_order(Prefixes *prefixes, const Bitset *whole) {
    const Evidence *evidence = prefixes->evidence;
    const Bitset *passed = widest_pass(evidence, whole, prefixes->kept);
    Bitset *others = bitset_copy(whole);
    bitset_subtract(others, prefixes->kept);
    if (passed) {
        Bitset *cleared = bitset_copy(others);
        bitset_intersect(cleared, passed);
        append(prefixes, cleared);
        bitset_subtract(others, passed);
        free(cleared);
        prefixes->first = prefixes->count + 1;
    }
    append(prefixes, others);
    free(others);
    size_t smallest = evidence->context->problem.units_pass_alone && !evidence->flaky ? 2 : 1;
    size_t kept = bitset_count(prefixes->kept);
    if (kept + prefixes->first < smallest)
        prefixes->first = smallest - kept;
}

/* How many faults of `size` units the whole suite is expected to have. */
static double fault_rate(const Evidence *evidence, size_t size) {
    double found = 0, searched = 0;
    vec_each (probed, &evidence->probed_sets) {
        found += probed->found && probed->size == size;
        if (evidence_clears_subsets(evidence, probed) && (double)probed->size > searched)
            searched = (double)probed->size;
    }
    double prior = size == 1 ? SINGLES : PAIRS * pow(2 / (double)size, RARITY);
    if (size == 1 && evidence->context->problem.units_pass_alone)
        prior *= evidence->flaky ? 0.5 : 0;
    searched /= (double)(evidence->context->problem.count - bitset_count(evidence->exclude) + 1);
    return (prior + found) / (SEARCHED + pow(searched, (double)size));
}

/* Units under suspicion, and the weight that each has on top of the usual 1. With a `share` of
 * 1, they are together about as likely to be at fault as all the others. */
typedef struct {
    const Bitset *units;
    double extra;
} Hint;

static Hint hint_for(const Bitset *units, double share, double *total) {
    size_t count = units ? bitset_count(units) : 0;
    if (!count || share == 0)
        return (Hint){0};
    double weight = share * (double)(units->size - count);
    *total += weight;
    return (Hint){units, weight / (double)count};
}

/* The units that are known to pass when added to the kept ones alone. */
static Bitset *harmless_alone(const Prefixes *prefixes) {
    Bitset *harmless = bitset_new(prefixes->kept->size);
    vec_each (probed, &prefixes->evidence->probed_sets)
        if (evidence_clears_subsets(prefixes->evidence, probed) &&
            bitset_within(prefixes->kept, probed->units))
            bitset_unite(harmless, probed->units);
    return harmless;
}

/* Each array is indexed by how many members a fault has beyond the kept ones. */
typedef struct {
    Hint hints[3];
    size_t most;
    double rate[MOST_MEMBERS + 1];
    double growth[MOST_MEMBERS + 1];
    double share[MOST_MEMBERS + 1]; /* the share of those faults that lies within the prefix */
} Prior;

/* The number of units over which a fault's members are taken to be spread. If several kept units
 * lie close together in the order, as under a size limit, the other members are probably close
 * too. */
static size_t spread(const Prefixes *prefixes, size_t kept) {
    size_t all = prefixes->kept->size, lowest = all, highest = 0;
    if (kept < KEPT_FOR_SPACING)
        return all;
    bitset_each (unit, prefixes->kept) {
        size_t rank = prefixes->evidence->context->rank[unit];
        lowest = rank < lowest ? rank : lowest;
        highest = rank > highest ? rank : highest;
    }
    size_t span = prefixes->count + highest - lowest + 1;
    return span < all ? span : all;
}

static Prior prior_for(const Prefixes *prefixes, const Bitset *suspects) {
    const Evidence *evidence = prefixes->evidence;
    size_t kept = bitset_count(prefixes->kept), most = 4 + kept * kept;
    double total = (double)spread(prefixes, kept);
    Prior prior = {.most = most < MOST_MEMBERS ? most : MOST_MEMBERS, .share = {1}};
    prior.hints[0] = hint_for(suspects, 1, &total);
    prior.hints[1] = hint_for(evidence->context->problem.preferred, 1, &total);
    prior.hints[2] = hint_for(evidence->conflicting, evidence->overlap_cost ? 1 : 0, &total);
    for (size_t more = 0; more <= prior.most; more++) {
        double size = (double)(kept + more);
        prior.rate[more] = kept + more ? fault_rate(evidence, kept + more) : 0;
        prior.growth[more] = size / fmax(1, total - size + 1);
    }
    return prior;
}

/* Adds a unit to the prefix. Returns the expected number of faults that it makes with earlier
 * units of the prefix. `alone` gets the number that it makes with only the kept units. */
static double extend(Prior *prior, size_t unit, double *alone) {
    double weight = 1, helped = 0;
    for (size_t i = 0; i < COUNT_OF(prior->hints); i++)
        if (prior->hints[i].units && bitset_has(prior->hints[i].units, unit))
            weight += prior->hints[i].extra;
    for (size_t more = prior->most; more > 1; more--) {
        double added = weight * prior->growth[more] * prior->share[more - 1];
        prior->share[more] += added;
        helped += added * prior->rate[more];
    }
    prior->share[1] += weight * prior->growth[1];
    *alone = weight * prior->growth[1] * prior->rate[1];
    return helped;
}

/* Sets the chance of each prefix to the expected number of faults in it that no pass rules out. */
static void expect_faults(Prefixes *prefixes, const Bitset *suspects) {
    Prior prior = prior_for(prefixes, suspects);
    Bitset *harmless = harmless_alone(prefixes);
    double expected = prefixes->first ? 0 : prior.rate[0], most_alone = 0;
    prefixes->chance[0] = expected;
    for (size_t length = 1; length <= prefixes->count; length++) {
        size_t unit = prefixes->units[length - 1];
        double alone, helped = extend(&prior, unit, &alone);
        if (length >= prefixes->first) {
            alone = bitset_has(harmless, unit) ? 0 : alone;
            expected += helped + alone;
            if (alone > most_alone * 1.001) {
                most_alone = alone;
                prefixes->likeliest = unit;
            }
        }
        prefixes->chance[length] = expected;
    }
    prefixes->likeliest_chance = expected > 0 ? most_alone / expected : 0;
    free(harmless);
}

/* Turns each expected number of faults into the chance of at least one. The rate is itself
 * uncertain, so the number is taken to be negative binomial. */
static void convert_to_chances(Prefixes *prefixes) {
    double shape = 1 + (double)prefixes->evidence->found;
    for (size_t length = prefixes->first; length <= prefixes->count; length++)
        prefixes->chance[length] = 1 - pow(1 + prefixes->chance[length] / shape, -shape);
}

/* The length of the longest prefix within these units, or SIZE_MAX. */
static size_t longest_within(const Prefixes *prefixes, const Bitset *units) {
    if (!bitset_within(prefixes->kept, units))
        return SIZE_MAX;
    size_t length = 0;
    while (length < prefixes->count && bitset_has(units, prefixes->units[length]))
        length++;
    return length;
}

size_t prefixes_find(const Prefixes *prefixes, const Bitset *units, size_t size) {
    size_t length = longest_within(prefixes, units);
    return length != SIZE_MAX && length + bitset_count(prefixes->kept) == size ? length : SIZE_MAX;
}

/* A pass that may be luck does not rule out a fault within it, but makes one less likely. A
 * probe without a verdict is given a little of the same effect, which steers the search to
 * longer prefixes. */
static void discount_weak_passes(Prefixes *prefixes, const Bitset *whole) {
    const Evidence *evidence = prefixes->evidence;
    struct {
        size_t passes, unknowns;
    } *ending = mem_alloc(prefixes->count + 1, sizeof *ending);
    size_t passes = 0, unknowns = 0;
    vec_each (probed, &evidence->probed_sets) {
        size_t length = evidence->flaky || probed->unknowns
                            ? longest_within(prefixes, probed->units)
                            : SIZE_MAX;
        if (length >= prefixes->count || length < prefixes->first)
            continue;
        size_t lucky = evidence->flaky ? probed->passes : 0;
        ending[length].passes += lucky;
        ending[length].unknowns += probed->unknowns > 0;
        passes += lucky;
        unknowns += probed->unknowns > 0;
        if (probed->unknowns && prefixes_find(prefixes, probed->units, probed->size) == length)
            prefixes->priority[length] = 0;
    }
    FlakeCounts counts = flake_counts(evidence, whole);
    double before = 0, sum = 0, factor = 1;
    for (size_t length = prefixes->first; length <= prefixes->count; length++) {
        if (length == prefixes->first || ending[length - 1].passes || ending[length - 1].unknowns)
            factor = flake_chance_of_passing(counts, passes) * pow(0.5, (double)unknowns);
        sum += (prefixes->chance[length] - before) * factor;
        before = prefixes->chance[length];
        prefixes->chance[length] = sum;
        passes -= ending[length].passes;
        unknowns -= ending[length].unknowns;
    }
    free(ending);
}

Prefixes prefixes_new(const Evidence *evidence, const Bitset *whole, const Bitset *kept,
                      const Bitset *suspects) {
    size_t room = bitset_count(whole) + 1;
    Prefixes prefixes = {.evidence = evidence,
                         .kept = kept,
                         .units = mem_resize(NULL, room, sizeof(size_t)),
                         .chance = mem_resize(NULL, room, sizeof(double)),
                         .priority = mem_resize(NULL, room, sizeof(double))};
    put_in_order(&prefixes, whole);
    expect_faults(&prefixes, suspects);
    if (!bitset_count(kept))
        convert_to_chances(&prefixes);
    for (size_t length = 0; length <= prefixes.count; length++)
        prefixes.priority[length] = 1;
    vec_each (probe, &evidence->context->in_flight) {
        size_t length = prefixes_find(&prefixes, (*probe)->units, bitset_count((*probe)->units));
        if (length != SIZE_MAX)
            prefixes.priority[length] = IN_FLIGHT_PRIORITY;
    }
    if (evidence->flaky || evidence->unknowns)
        discount_weak_passes(&prefixes, whole);
    return prefixes;
}

void prefixes_free(Prefixes *prefixes) {
    free(prefixes->units);
    free(prefixes->chance);
    free(prefixes->priority);
}

Bitset *prefixes_units(const Prefixes *prefixes, size_t length) {
    Bitset *units = bitset_copy(prefixes->kept);
    for (size_t i = 0; i < length; i++)
        bitset_add(units, prefixes->units[i]);
    return units;
}

/* Close to a verdict's entropy in bits, without logarithms. */
static double information(double chance) {
    return chance > 0 && chance < 1 ? pow(4 * chance * (1 - chance), 0.75) : 0;
}

/* What every prefix costs: the kept units, and a guess at the cost of starting a probe. */
static double fixed_cost(const Prefixes *prefixes, const double *costs) {
    double cost = 1e-9;
    for (size_t i = 0; i < prefixes->count; i++)
        cost += costs[prefixes->units[i]] / 4;
    bitset_each (unit, prefixes->kept)
        cost += costs[unit];
    return cost;
}

SetStep prefixes_best(const Prefixes *prefixes, size_t limit, double scale) {
    const double *costs = prefixes->evidence->context->problem.probe_cost;
    double cost = costs ? fixed_cost(prefixes, costs) : 1, best_worth = 0;
    size_t best = SIZE_MAX;
    for (size_t length = 0; length < limit; length++) {
        if (length >= prefixes->first && prefixes->priority[length] > 0) {
            double worth =
                information(prefixes->chance[length] / scale) * prefixes->priority[length] / cost;
            if (best == SIZE_MAX || worth > best_worth) {
                best = length;
                best_worth = worth;
            }
        }
        cost += costs ? costs[prefixes->units[length]] : 0;
    }
    if (best == SIZE_MAX)
        return (SetStep){0};
    return set_step(prefixes_units(prefixes, best), prefixes->chance[best] / scale);
}
