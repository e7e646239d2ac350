/* A posterior over a fault's rate, on a grid. */
#include "strategies/sets/flake_model.h"

#include <math.h>

enum { RATES = 18 };

static double rate_at(size_t index) {
    return 0.1 + 0.9 * ((double)index + 0.5) / RATES;
}

Showing luck_showing(const Evidence *evidence, const Bitset *units) {
    Showing showing = {0};
    vec_each (trial, &evidence->trials)
        if (bitset_within(units, trial->units)) {
            showing.failures += trial->failures;
            showing.passes += trial->passes;
        }
    return showing;
}

double luck_of_hiding(Showing showing, size_t passes) {
    double fit[RATES], best = -INFINITY, hidden = 0, total = 0;
    for (size_t i = 0; i < RATES; i++) {
        fit[i] = (double)showing.failures * log(rate_at(i)) +
                 (double)showing.passes * log(1 - rate_at(i));
        best = fmax(best, fit[i]);
    }
    for (size_t i = 0; i < RATES; i++) {
        double weight = exp(fit[i] - best);
        total += weight;
        hidden += weight * pow(1 - rate_at(i), (double)passes);
    }
    return hidden / total;
}

size_t luck_passes_for(double risk) {
    size_t passes = 1;
    while (luck_of_hiding((Showing){0}, passes) > risk)
        passes++;
    return passes;
}
