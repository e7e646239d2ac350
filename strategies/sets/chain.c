/* The prior behind every choice of probe: faults of each size are scattered at a rate that is
 * learnt from those found so far, and more thickly over units that something points at. */
#include "strategies/sets/chain.h"

#include <math.h>

#include "strategies/sets/flake_model.h"

enum {
    MOST_MEMBERS = 64, /* of a fault, beyond the kept ones, that the prior allows for */
    KEPT_FOR_SPACING = 3,
};

/* Before any probe: as if this many faults had been found in this part of a suite. Larger sets are
 * rarer than pairs by a power of their size. The probe counts hardly depend on these. */
static const double SINGLES = 0.5, PAIRS = 0.3, SEARCHED = 0.6, RARITY = 3.5;
/* A probe in flight is partly paid for, so it beats a somewhat better one. */
static const double FLYING_APPEAL = 1.5;

/* The pass that holds the kept units and most of the whole. */
static const Bitset *widest_pass(const Evidence *evidence, const Bitset *whole,
                                 const Bitset *kept) {
    const Bitset *widest = NULL;
    size_t most = 0;
    Bitset *shared = bitset_new(whole->size);
    for (size_t i = evidence->trials.count; i-- > 0;) {
        const Trial *trial = &evidence->trials.items[i];
        if (trial->size <= most || !trial->passes || evidence->flaky ||
            !bitset_within(kept, trial->units) ||
            (trial->contradicted && !bitset_within(trial->units, whole)))
            continue;
        bitset_assign(shared, trial->units);
        bitset_intersect(shared, whole);
        size_t count = bitset_count(shared);
        if (count > most) {
            most = count;
            widest = trial->units;
        }
    }
    free(shared);
    return widest;
}

static void append(Chain *chain, const Bitset *units) {
    const size_t *order = chain->evidence->terms->order;
    for (size_t i = 0; i < units->size; i++)
        if (bitset_has(units, order[i]))
            chain->units[chain->count++] = order[i];
}

static void line_up(Chain *chain, const Bitset *whole) {
    const Evidence *evidence = chain->evidence;
    const Bitset *passed = widest_pass(evidence, whole, chain->kept);
    Bitset *others = bitset_copy(whole);
    bitset_subtract(others, chain->kept);
    if (passed) {
        Bitset *cleared = bitset_copy(others);
        bitset_intersect(cleared, passed);
        append(chain, cleared);
        bitset_subtract(others, passed);
        free(cleared);
        chain->first = chain->count + 1;
    }
    append(chain, others);
    free(others);
    size_t smallest = evidence->terms->problem.units_pass_alone && !evidence->flaky ? 2 : 1;
    size_t kept = bitset_count(chain->kept);
    if (kept + chain->first < smallest)
        chain->first = smallest - kept;
}

/* How many faults of `size` units the whole suite is expected to have. */
static double fault_rate(const Evidence *evidence, size_t size) {
    double found = 0, searched = 0;
    vec_each (trial, &evidence->trials) {
        found += trial->found && trial->size == size;
        if (evidence_vouches(evidence, trial) && (double)trial->size > searched)
            searched = (double)trial->size;
    }
    double prior = size == 1 ? SINGLES : PAIRS * pow(2 / (double)size, RARITY);
    if (size == 1 && evidence->terms->problem.units_pass_alone)
        prior *= evidence->flaky ? 0.5 : 0;
    searched /= (double)(evidence->terms->problem.count - bitset_count(evidence->exclude) + 1);
    return (prior + found) / (SEARCHED + pow(searched, (double)size));
}

/* Units that together are `share` times as likely to be at fault as all the rest. */
typedef struct {
    const Bitset *units;
    double extra;
} Pointer;

static Pointer pointer_at(const Bitset *units, double share, double *total) {
    size_t count = units ? bitset_count(units) : 0;
    if (!count || share == 0)
        return (Pointer){0};
    double weight = share * (double)(units->size - count);
    *total += weight;
    return (Pointer){units, weight / (double)count};
}

/* The units that are known to pass when added to the kept ones alone. */
static Bitset *harmless_alone(const Chain *chain) {
    Bitset *harmless = bitset_new(chain->kept->size);
    vec_each (trial, &chain->evidence->trials)
        if (evidence_vouches(chain->evidence, trial) && bitset_within(chain->kept, trial->units))
            bitset_unite(harmless, trial->units);
    return harmless;
}

/* Each array is indexed by how many members a fault has beyond the kept ones. */
typedef struct {
    Pointer pointers[3];
    size_t most;
    double rate[MOST_MEMBERS + 1];
    double growth[MOST_MEMBERS + 1];
    double share[MOST_MEMBERS + 1]; /* the part of those faults that lies within the cut */
} Prior;

/* The units over which a fault's members are taken to be spread. Several kept units that lie close
 * together in the order, as under a size limit, promise more at the same spacing. */
static size_t spread(const Chain *chain, size_t kept) {
    size_t all = chain->kept->size, lowest = all, highest = 0;
    if (kept < KEPT_FOR_SPACING)
        return all;
    bitset_each (unit, chain->kept) {
        size_t rank = chain->evidence->terms->rank[unit];
        lowest = rank < lowest ? rank : lowest;
        highest = rank > highest ? rank : highest;
    }
    size_t span = chain->count + highest - lowest + 1;
    return span < all ? span : all;
}

static Prior prior_for(const Chain *chain, const Bitset *suspects) {
    const Evidence *evidence = chain->evidence;
    size_t kept = bitset_count(chain->kept), most = 4 + kept * kept;
    double total = (double)spread(chain, kept);
    Prior prior = {.most = most < MOST_MEMBERS ? most : MOST_MEMBERS, .share = {1}};
    prior.pointers[0] = pointer_at(suspects, 1, &total);
    prior.pointers[1] = pointer_at(evidence->terms->problem.preferred, 1, &total);
    prior.pointers[2] = pointer_at(evidence->familiar, evidence->waste ? 1 : 0, &total);
    for (size_t more = 0; more <= prior.most; more++) {
        double size = (double)(kept + more);
        prior.rate[more] = kept + more ? fault_rate(evidence, kept + more) : 0;
        prior.growth[more] = size / fmax(1, total - size + 1);
    }
    return prior;
}

/* Lengthens the cut by a unit, and returns the faults expected of it with earlier units' help.
 * `alone` gets those expected of it with the kept units only. */
static double extend(Prior *prior, size_t unit, double *alone) {
    double weight = 1, helped = 0;
    for (size_t i = 0; i < COUNT_OF(prior->pointers); i++)
        if (prior->pointers[i].units && bitset_has(prior->pointers[i].units, unit))
            weight += prior->pointers[i].extra;
    for (size_t more = prior->most; more > 1; more--) {
        double added = weight * prior->growth[more] * prior->share[more - 1];
        prior->share[more] += added;
        helped += added * prior->rate[more];
    }
    prior->share[1] += weight * prior->growth[1];
    *alone = weight * prior->growth[1] * prior->rate[1];
    return helped;
}

/* Sets each cut's chance to the number of faults expected in it that no pass rules out. */
static void expect_faults(Chain *chain, const Bitset *suspects) {
    Prior prior = prior_for(chain, suspects);
    Bitset *harmless = harmless_alone(chain);
    double expected = chain->first ? 0 : prior.rate[0], most_alone = 0;
    chain->chance[0] = expected;
    for (size_t cut = 1; cut <= chain->count; cut++) {
        size_t unit = chain->units[cut - 1];
        double alone, helped = extend(&prior, unit, &alone);
        if (cut >= chain->first) {
            alone = bitset_has(harmless, unit) ? 0 : alone;
            expected += helped + alone;
            if (alone > most_alone * 1.001) {
                most_alone = alone;
                chain->favourite = unit;
            }
        }
        chain->chance[cut] = expected;
    }
    chain->favourite_chance = expected > 0 ? most_alone / expected : 0;
    free(harmless);
}

/* From expected faults to the chance of any, allowing for a rate that is itself uncertain. */
static void saturate(Chain *chain) {
    double shape = 1 + (double)chain->evidence->found;
    for (size_t cut = chain->first; cut <= chain->count; cut++)
        chain->chance[cut] = 1 - pow(1 + chain->chance[cut] / shape, -shape);
}

/* The longest cut within these units, or SIZE_MAX. */
static size_t reach(const Chain *chain, const Bitset *units) {
    if (!bitset_within(chain->kept, units))
        return SIZE_MAX;
    size_t cut = 0;
    while (cut < chain->count && bitset_has(units, chain->units[cut]))
        cut++;
    return cut;
}

size_t chain_find(const Chain *chain, const Bitset *units, size_t size) {
    size_t cut = reach(chain, units);
    return cut != SIZE_MAX && cut + bitset_count(chain->kept) == size ? cut : SIZE_MAX;
}

/* A pass that may be luck makes a fault within it less likely. So, a little, does a probe without
 * a verdict, which steers the search to longer cuts. */
static void discount(Chain *chain, const Bitset *whole) {
    const Evidence *evidence = chain->evidence;
    struct {
        size_t passes, unknowns;
    } *ending = mem_alloc(chain->count + 1, sizeof *ending);
    size_t passes = 0, unknowns = 0;
    vec_each (trial, &evidence->trials) {
        size_t cut = evidence->flaky || trial->unknowns ? reach(chain, trial->units) : SIZE_MAX;
        if (cut >= chain->count || cut < chain->first)
            continue;
        size_t lucky = evidence->flaky ? trial->passes : 0;
        ending[cut].passes += lucky;
        ending[cut].unknowns += trial->unknowns > 0;
        passes += lucky;
        unknowns += trial->unknowns > 0;
        if (trial->unknowns && chain_find(chain, trial->units, trial->size) == cut)
            chain->appeal[cut] = 0;
    }
    Showing showing = luck_showing(evidence, whole);
    double before = 0, sum = 0, factor = 1;
    for (size_t cut = chain->first; cut <= chain->count; cut++) {
        if (cut == chain->first || ending[cut - 1].passes || ending[cut - 1].unknowns)
            factor = luck_of_hiding(showing, passes) * pow(0.5, (double)unknowns);
        sum += (chain->chance[cut] - before) * factor;
        before = chain->chance[cut];
        chain->chance[cut] = sum;
        passes -= ending[cut].passes;
        unknowns -= ending[cut].unknowns;
    }
    free(ending);
}

Chain chain_new(const Evidence *evidence, const Bitset *whole, const Bitset *kept,
                const Bitset *suspects) {
    size_t room = bitset_count(whole) + 1;
    Chain chain = {.evidence = evidence,
                   .kept = kept,
                   .units = mem_resize(NULL, room, sizeof(size_t)),
                   .chance = mem_resize(NULL, room, sizeof(double)),
                   .appeal = mem_resize(NULL, room, sizeof(double))};
    line_up(&chain, whole);
    expect_faults(&chain, suspects);
    if (!bitset_count(kept))
        saturate(&chain);
    for (size_t cut = 0; cut <= chain.count; cut++)
        chain.appeal[cut] = 1;
    vec_each (probe, &evidence->terms->flying) {
        size_t cut = chain_find(&chain, (*probe)->units, bitset_count((*probe)->units));
        if (cut != SIZE_MAX)
            chain.appeal[cut] = FLYING_APPEAL;
    }
    if (evidence->flaky || evidence->unknowns)
        discount(&chain, whole);
    return chain;
}

void chain_free(Chain *chain) {
    free(chain->units);
    free(chain->chance);
    free(chain->appeal);
}

Bitset *chain_cut(const Chain *chain, size_t cut) {
    Bitset *units = bitset_copy(chain->kept);
    for (size_t i = 0; i < cut; i++)
        bitset_add(units, chain->units[i]);
    return units;
}

/* Close to a verdict's entropy in bits, without logarithms. */
static double information(double chance) {
    return chance > 0 && chance < 1 ? pow(4 * chance * (1 - chance), 0.75) : 0;
}

/* What any probe of the chain costs: the kept units, and a guess at starting up. */
static double fixed_cost(const Chain *chain, const double *costs) {
    double cost = 1e-9;
    for (size_t i = 0; i < chain->count; i++)
        cost += costs[chain->units[i]] / 4;
    bitset_each (unit, chain->kept)
        cost += costs[unit];
    return cost;
}

SetStep chain_best(const Chain *chain, size_t limit, double scale) {
    const double *costs = chain->evidence->terms->problem.probe_cost;
    double cost = costs ? fixed_cost(chain, costs) : 1, best_worth = 0;
    size_t best = SIZE_MAX;
    for (size_t cut = 0; cut < limit; cut++) {
        if (cut >= chain->first && chain->appeal[cut] > 0) {
            double worth = information(chain->chance[cut] / scale) * chain->appeal[cut] / cost;
            if (best == SIZE_MAX || worth > best_worth) {
                best = cut;
                best_worth = worth;
            }
        }
        cost += costs ? costs[chain->units[cut]] : 0;
    }
    if (best == SIZE_MAX)
        return (SetStep){0};
    return set_step(chain_cut(chain, best), chain->chance[best] / scale);
}
