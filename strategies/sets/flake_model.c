/* The posterior over a fault's failure rate is computed on a grid of rates. */
#include "strategies/sets/flake_model.h"

#include <math.h>

enum { RATES = 18 };

static double rate_at(size_t index) {
    return 0.1 + 0.9 * ((double)index + 0.5) / RATES;
}

FlakeCounts flake_counts(const Evidence *evidence, const Bitset *units) {
    FlakeCounts counts = {0};
    vec_each (probed, &evidence->probed_sets)
        if (bitset_within(units, probed->units)) {
            counts.failures += probed->failures;
            counts.passes += probed->passes;
        }
    return counts;
}

double flake_chance_of_passing(FlakeCounts counts, size_t passes) {
    double fit[RATES], best = -INFINITY, hidden = 0, total = 0;
    for (size_t i = 0; i < RATES; i++) {
        fit[i] =
            (double)counts.failures * log(rate_at(i)) + (double)counts.passes * log(1 - rate_at(i));
        best = fmax(best, fit[i]);
    }
    for (size_t i = 0; i < RATES; i++) {
        double weight = exp(fit[i] - best);
        total += weight;
        hidden += weight * pow(1 - rate_at(i), (double)passes);
    }
    return hidden / total;
}

size_t flake_passes_needed(double risk) {
    size_t passes = 1;
    while (flake_chance_of_passing((FlakeCounts){0}, passes) > risk)
        passes++;
    return passes;
}
