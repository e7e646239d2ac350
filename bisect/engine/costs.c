/* Each cost is one fact in the journal, named by its kind and by the target or unit. */
#include "bisect/engine/costs.h"

#include <math.h>

#include "base/file.h"
#include "base/str.h"

/* Smaller peaks and changes are not worth a line of the journal. */
enum { NOTABLE_PEAK_MB = 128 };
static const double NOTABLE_CHANGE = 0.1;

static double recall(const Run *run, const char *kind, const char *name) {
    char *key = str_format("%s %s", kind, name);
    double value = journal_fact(run->journal, key);
    free(key);
    return value;
}

static void learn(Run *run, const char *kind, const char *name, double value) {
    if (fabs(value - recall(run, kind, name)) <= value * NOTABLE_CHANGE)
        return;
    char *key = str_format("%s %s", kind, name);
    journal_learn(run->journal, key, value, run->error);
    free(key);
}

static const char *peak_kind(Stage stage) {
    return stage >= STAGE_RUN ? "run-peak" : "build-peak";
}

/* A step that failed may have needed more than it got, so it only ever raises the figure. */
void costs_learn_peak(Run *run, const Step *step) {
    uint64_t peak = step->job.peak_memory, known = costs_peak(run, step->stage, step->target);
    if (step->target && (known || peak > MEGABYTES(NOTABLE_PEAK_MB)) &&
        (!step->failed || peak > known))
        learn(run, peak_kind(step->stage), step->target, (double)peak);
}

void costs_learn_test(Run *run, const char *unit, double seconds) {
    learn(run, "test-seconds", unit, seconds);
}

uint64_t costs_peak(const Run *run, Stage stage, const char *target) {
    return target ? (uint64_t)recall(run, peak_kind(stage), target) : 0;
}

double costs_test(const Run *run, const char *unit) {
    const KnownCost *known = run->costs ? map_get(run->costs, unit) : NULL;
    return known && known->test_seconds > 0 ? known->test_seconds
                                            : recall(run, "test-seconds", unit);
}

void costs_tell_suite(const Run *run, Suite *suite) {
    vec_each (unit, &suite->units) {
        const KnownCost *known = run->costs ? map_get(run->costs, unit->name) : NULL;
        unit->test_seconds = costs_test(run, unit->name);
        unit->shard_seconds = known ? known->shard_seconds : 0;
    }
}
