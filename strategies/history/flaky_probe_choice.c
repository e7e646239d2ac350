/* Chooses probes for flaky failures: the one whose verdict is expected to tell most of the culprits
 * for its cost. Each of N lanes aims at its own quantile of the posterior, so that probes in flight
 * together spread out while it is wide, and pile up on the last doubt once it is narrow. */
#include "strategies/history/state.h"

/* Once the hints make a candidate this likely, they have done their work. */
#define HINTS_SPENT 0.8
/* A run also teaches the rate, by about 0.7 bits over the runs so far. Counting a part of that
 * keeps a lucky streak from making a rare failure seem common. Not beside a stretch, where it would
 * outbid the little that each probe of an edge tells. */
#define RATE_WORTH 0.25
#define PROOF_GAIN 10.0

enum { MOST_RECOUNTS = 64 };

/* Sums over the candidates whose guilt would put the fault into a probe. */
typedef struct {
    double mass;
    double fails; /* the chance that the probe fails */
    double noise; /* the entropy that its verdict would have were the culprit known */
} Exposure;

typedef struct {
    const Failure *failure;
    double *mass;
    Exposure *by_misses; /* for a mass of 1 */
    Exposure whole;
    Ground *ground;
} Outlook;

typedef VEC(Outlook) OutlookList;

static void expose(Exposure *sum, const Exposure *unit, double mass) {
    sum->mass += mass;
    sum->fails += mass * unit->fails;
    sum->noise += mass * unit->noise;
}

static const Exposure *unit_of(const Outlook *outlook, size_t candidate) {
    return &outlook->by_misses[outlook->failure->standing.misses[candidate]];
}

static Outlook outlook_new(const HistorySearch *search, const Failure *failure) {
    Posterior posterior = posterior_new(search, failure, true);
    if (failure->weights && posterior.mass[posterior.likeliest] > HINTS_SPENT) {
        free(posterior.mass);
        posterior = posterior_new(search, failure, false);
    }
    Outlook outlook = {failure, posterior.mass, mem_alloc(failure->passes + 1, sizeof(Exposure)),
                       .ground = stretch_survey(search, failure)};
    for (size_t misses = 0; misses <= failure->passes; misses++) {
        double rate = posterior_rate(failure, misses);
        double taught = outlook.ground ? 0 : RATE_WORTH / (double)(failure->fails + misses + 3);
        outlook.by_misses[misses] = (Exposure){1, rate, entropy(rate) - taught};
    }
    expose(&outlook.whole, &outlook.by_misses[failure->passes], posterior.never);
    bitset_each (at, failure->standing.live)
        expose(&outlook.whole, unit_of(&outlook, at), outlook.mass[at]);
    return outlook;
}

/* `ancestors` is summed over the candidate's; with find_fix it is all the others that expose it. */
static double gain_at(const HistorySearch *search, const Outlook *outlook, size_t candidate,
                      Exposure ancestors, double target) {
    const Standing *standing = &outlook->failure->standing;
    if (candidate == standing->unproven)
        return PROOF_GAIN;
    if (!bitset_has(standing->open, candidate))
        return 0;
    Exposure exposed = ancestors;
    if (search->find_fix)
        exposed =
            (Exposure){outlook->whole.mass - ancestors.mass, outlook->whole.fails - ancestors.fails,
                       outlook->whole.noise - ancestors.noise};
    else if (candidate == standing->witness)
        exposed = outlook->whole;
    if (exposed.mass < 1e-13)
        return 0;
    double scale = tilt(fmin(exposed.mass, 1), target) / exposed.mass;
    double bits = entropy(exposed.fails * scale) - exposed.noise * scale;
    return bits * (outlook->ground ? outlook->ground[candidate].chance : 1) /
           cost_of(search, candidate);
}

static void add_estimates(const HistorySearch *search, const Outlook *outlook, double target,
                          double *gains) {
    const Bitset *live = outlook->failure->standing.live;
    Lineage lineage = lineage_new(&search->graph, live, outlook->mass);
    double *values = mem_alloc(search->graph.count, sizeof *values);
    bitset_each (at, live)
        values[at] = outlook->mass[at] * unit_of(outlook, at)->fails;
    double *fails = lineage_sum(&lineage, values);
    bitset_each (at, live)
        values[at] = outlook->mass[at] * unit_of(outlook, at)->noise;
    double *noise = lineage_sum(&lineage, values);
    for (size_t at = 0; at < lineage.count; at++) {
        Exposure ancestors = {lineage.weight[at], fails[at], noise[at]};
        gains[lineage.order[at]] += gain_at(search, outlook, lineage.order[at], ancestors, target);
    }
    free(noise);
    free(fails);
    free(values);
    lineage_free(&lineage);
}

static double exact_gain(const HistorySearch *search, const OutlookList *outlooks, size_t candidate,
                         double target) {
    Bitset *ancestors = graph_ancestors(&search->graph, candidate);
    double gain = 0;
    vec_each (outlook, outlooks) {
        Exposure sum = {0};
        bitset_each (at, ancestors) {
            if (outlook->mass[at] > 0)
                expose(&sum, unit_of(outlook, at), outlook->mass[at]);
        }
        gain += gain_at(search, outlook, candidate, sum, target);
    }
    free(ancestors);
    return gain;
}

/* Where branches cross, an estimate can promise what a probe would never tell, however often it was
 * repeated; so the best are counted exactly until one keeps its promise. */
static size_t best_on_recount(const HistorySearch *search, const OutlookList *outlooks,
                              const double *gains, Bitset *options, double target) {
    size_t best = HISTORY_NONE;
    double best_gain = -INFINITY;
    for (size_t tries = 0; tries < MOST_RECOUNTS; tries++) {
        size_t next = bitset_next(options, 0);
        bitset_each (at, options)
            next = gains[at] > gains[next] ? at : next;
        if (next == options->size || gains[next] * 0.99 <= best_gain)
            break;
        double gain = exact_gain(search, outlooks, next, target);
        if (gain > best_gain) {
            best_gain = gain;
            best = next;
        }
        bitset_remove(options, next);
    }
    return best;
}

size_t inform_choose(const HistorySearch *search, size_t lane) {
    double target = (double)(lane + 1) / (double)(search->slots + 1);
    double *gains = mem_alloc(search->graph.count, sizeof *gains);
    Bitset *options = bitset_new(search->graph.count);
    OutlookList outlooks = {0};
    vec_each (failure, &search->failures) {
        if (failure->standing.status != HISTORY_OPEN || failure->standing.hopeless)
            continue;
        vec_push(&outlooks, outlook_new(search, failure));
        add_estimates(search, &outlooks.items[outlooks.count - 1], target, gains);
        bitset_unite(options, failure->standing.open);
    }
    size_t best = best_on_recount(search, &outlooks, gains, options, target);
    vec_each (outlook, &outlooks) {
        free(outlook->mass);
        free(outlook->by_misses);
        free(outlook->ground);
    }
    vec_free(&outlooks);
    free(options);
    free(gains);
    return best;
}
