/* Chooses the next probe for flaky failures: the one whose verdict is expected to give the most
 * information about the culprits for its cost.
 *
 * Each of N slots aims at its own quantile of the posterior. Probes that run together therefore
 * spread out while the posterior is wide, and repeat the same few candidates once it is narrow. */
#include "strategies/history/state.h"

/* Once the caller's weights make one candidate this likely, they are ignored. The search stops on
 * the unweighted posterior, so that is the one that must be narrowed next. */
#define WEIGHTS_USED_UP_TO 0.8
/* A run also gives information about the failure rate: about 0.7 bits divided by the number of runs
 * so far. Counting a part of that keeps a streak of failures from making a rare failure seem
 * common. It is not counted near an untestable stretch, where it would outweigh the little that
 * each probe of the stretch's edge gives. */
#define RATE_INFORMATION 0.25
/* In bits; more than any other probe can give, so that a missing proof is always probed first. */
#define PROOF_GAIN 10.0

enum { MOST_RECOUNTS = 64 };

/* Sums over the candidates whose guilt would put the fault into a probe. */
typedef struct {
    double mass;
    double fails; /* the chance that the probe fails */
    double noise; /* the entropy that its verdict would have were the culprit known */
} Exposure;

/* What is needed to predict the outcome of any probe for one failure. */
typedef struct {
    const Failure *failure;
    double *mass;
    Exposure *by_misses; /* for a mass of 1 */
    Exposure whole;
    Testability *testability;
} Forecast;

typedef VEC(Forecast) Forecasts;

static void expose(Exposure *sum, const Exposure *unit, double mass) {
    sum->mass += mass;
    sum->fails += mass * unit->fails;
    sum->noise += mass * unit->noise;
}

static const Exposure *unit_of(const Forecast *forecast, size_t candidate) {
    return &forecast->by_misses[forecast->failure->bounds.misses[candidate]];
}

static Forecast forecast_new(const HistorySearch *search, const Failure *failure) {
    Posterior posterior = posterior_new(search, failure, true);
    if (failure->weights && posterior.mass[posterior.likeliest] > WEIGHTS_USED_UP_TO) {
        free(posterior.mass);
        posterior = posterior_new(search, failure, false);
    }
    Forecast forecast = {failure, posterior.mass, mem_alloc(failure->passes + 1, sizeof(Exposure)),
                         .testability = stretch_testability(search, failure)};
    for (size_t misses = 0; misses <= failure->passes; misses++) {
        double rate = posterior_rate(failure, misses);
        double about_rate =
            forecast.testability ? 0 : RATE_INFORMATION / (double)(failure->fails + misses + 3);
        forecast.by_misses[misses] = (Exposure){1, rate, entropy(rate) - about_rate};
    }
    expose(&forecast.whole, &forecast.by_misses[failure->passes], posterior.never);
    bitset_each (at, failure->bounds.possible)
        expose(&forecast.whole, unit_of(&forecast, at), forecast.mass[at]);
    return forecast;
}

/* The expected information from probing `candidate`, divided by its cost. The fault is present
 * there if one of its ancestors is guilty or, under find_fix, if any other candidate is. */
static double gain_at(const HistorySearch *search, const Forecast *forecast, size_t candidate,
                      Exposure ancestors, double target) {
    const Bounds *bounds = &forecast->failure->bounds;
    if (candidate == bounds->unproven)
        return PROOF_GAIN;
    if (!bitset_has(bounds->open, candidate))
        return 0;
    Exposure exposed = ancestors;
    if (search->find_fix)
        exposed = (Exposure){forecast->whole.mass - ancestors.mass,
                             forecast->whole.fails - ancestors.fails,
                             forecast->whole.noise - ancestors.noise};
    else if (candidate == bounds->oldest_changed)
        exposed = forecast->whole;
    if (exposed.mass < 1e-13)
        return 0;
    double scale = rescale_share(fmin(exposed.mass, 1), target) / exposed.mass;
    double bits = entropy(exposed.fails * scale) - exposed.noise * scale;
    return bits * (forecast->testability ? forecast->testability[candidate].chance : 1) /
           cost_of(search, candidate);
}

static void add_estimates(const HistorySearch *search, const Forecast *forecast, double target,
                          double *gains) {
    const Bitset *possible = forecast->failure->bounds.possible;
    AncestorSums ancestry = ancestor_sums_new(&search->graph, possible, forecast->mass);
    double *values = mem_alloc(search->graph.count, sizeof *values);
    bitset_each (at, possible)
        values[at] = forecast->mass[at] * unit_of(forecast, at)->fails;
    double *fails = ancestor_sums_of(&ancestry, values);
    bitset_each (at, possible)
        values[at] = forecast->mass[at] * unit_of(forecast, at)->noise;
    double *noise = ancestor_sums_of(&ancestry, values);
    for (size_t at = 0; at < ancestry.count; at++) {
        Exposure ancestors = {ancestry.weight[at], fails[at], noise[at]};
        gains[ancestry.order[at]] +=
            gain_at(search, forecast, ancestry.order[at], ancestors, target);
    }
    free(noise);
    free(fails);
    free(values);
    ancestor_sums_free(&ancestry);
}

static double exact_gain(const HistorySearch *search, const Forecasts *forecasts, size_t candidate,
                         double target) {
    Bitset *ancestors = graph_ancestors(&search->graph, candidate);
    double gain = 0;
    vec_each (forecast, forecasts) {
        Exposure sum = {0};
        bitset_each (at, ancestors) {
            if (forecast->mass[at] > 0)
                expose(&sum, unit_of(forecast, at), forecast->mass[at]);
        }
        gain += gain_at(search, forecast, candidate, sum, target);
    }
    free(ancestors);
    return gain;
}

/* Where branches cross, the estimates can overrate a probe that would tell nothing however often it
 * was repeated. So the best ones are counted exactly, until one is as good as its estimate. */
static size_t best_on_recount(const HistorySearch *search, const Forecasts *forecasts,
                              const double *gains, Bitset *options, double target) {
    size_t best = HISTORY_NONE;
    double best_gain = -INFINITY;
    for (size_t tries = 0; tries < MOST_RECOUNTS; tries++) {
        size_t next = bitset_next(options, 0);
        bitset_each (at, options)
            next = gains[at] > gains[next] ? at : next;
        if (next == options->size || gains[next] * 0.99 <= best_gain)
            break;
        double gain = exact_gain(search, forecasts, next, target);
        if (gain > best_gain) {
            best_gain = gain;
            best = next;
        }
        bitset_remove(options, next);
    }
    return best;
}

size_t flaky_probe_choose(const HistorySearch *search, size_t slot) {
    double target = (double)(slot + 1) / (double)(search->slots + 1);
    double *gains = mem_alloc(search->graph.count, sizeof *gains);
    Bitset *options = bitset_new(search->graph.count);
    Forecasts forecasts = {0};
    vec_each (failure, &search->failures) {
        if (failure->bounds.status != HISTORY_OPEN || failure->bounds.too_rare)
            continue;
        vec_push(&forecasts, forecast_new(search, failure));
        add_estimates(search, &forecasts.items[forecasts.count - 1], target, gains);
        bitset_unite(options, failure->bounds.open);
    }
    size_t best = best_on_recount(search, &forecasts, gains, options, target);
    vec_each (forecast, &forecasts) {
        free(forecast->mass);
        free(forecast->by_misses);
        free(forecast->testability);
    }
    vec_free(&forecasts);
    free(options);
    free(gains);
    return best;
}
