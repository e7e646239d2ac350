/* Prints what the set search costs in simulation, as Markdown. Usage: sets_main [CASES [TABLE]] */
#include <stdio.h>
#include <string.h>

#include "tests/sim/sets_world.h"

typedef struct {
    double probes, rounds, most, excluded;
    double named, valid, smallest; /* shares of the cases */
} Mean;

typedef void Planter(SetWorld *world, const void *how);

static Mean measure(size_t cases, size_t count, Planter *plant, const void *how,
                    SetProblem problem) {
    Mean mean = {0};
    double share = 1 / (double)cases;
    for (size_t seed = 0; seed < cases; seed++) {
        SetWorld world = set_world_new(count, seed);
        plant(&world, how);
        SetRun run = set_world_search(&world, problem);
        double probes = (double)run.seen.count;
        mean.probes += share * probes;
        mean.most = probes > mean.most ? probes : mean.most;
        mean.rounds += share * (double)run.rounds;
        mean.excluded += share * (double)bitset_count(run.answer.exclude);
        mean.named += share * set_run_names_faults(&run, &world);
        mean.valid += share * set_run_is_valid(&run, &world);
        mean.smallest += share * (run.answer.quality == LIST_SMALLEST);
        set_run_end(&run, &world);
    }
    return mean;
}

static void plant_shape(SetWorld *world, const void *shape) {
    set_world_scatter(world, ((const SetShape *)shape)->sizes);
}

static void print_sizes(const size_t *sizes) {
    for (const size_t *size = sizes; *size; size++)
        printf("%s%zu", size > sizes ? ", " : "", *size);
    printf("%s", *sizes ? "" : "none");
}

static void print_costs(const double *costs) {
    printf(" | %.1f | %.1f | %.2f | %.1f | %.2f | %.1f |\n", costs[0], costs[1],
           costs[1] / costs[0], costs[2], costs[2] / costs[0], costs[3]);
}

static void print_mix(size_t cases) {
    puts("| Units | Failing sets' sizes | Bound | Probes | x bound | ddmin | x bound | Rounds, 8 "
         "slots |\n| ---: | --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    double totals[4] = {0};
    for (const SetShape *shape = SET_MIX; shape < SET_MIX + COUNT_OF(SET_MIX); shape++) {
        size_t count = shape->count;
        const double costs[] = {
            set_shape_bits(shape),
            measure(cases, count, plant_shape, shape, (SetProblem){0}).probes,
            measure(cases, count, plant_shape, shape, (SetProblem){.ddmin = true}).probes,
            measure(cases, count, plant_shape, shape, (SetProblem){.slots = 8}).rounds};
        printf("| %zu | ", count);
        print_sizes(shape->sizes);
        print_costs(costs);
        for (size_t i = 0; i < COUNT_OF(totals); i++)
            totals[i] += costs[i];
    }
    printf("| | all ten");
    print_costs(totals);
}

static void plant_story(SetWorld *world, const void *hints) {
    set_world_scatter(world, (const size_t[]){2, 2, 0});
    world->own_signatures = true;
    world->hints = *(const SetHints *)hints;
}

static void plant_hub(SetWorld *world, const void *spokes) {
    set_world_hub(world, *(const size_t *)spokes);
}

static void plant_limit(SetWorld *world, const void *sizes) {
    set_world_limit(world, ((const size_t *)sizes)[0], ((const size_t *)sizes)[1]);
}

static void plant_weights(SetWorld *world, const void *how) {
    set_world_weigh(world, ((const size_t *)how)[0], ((const size_t *)how)[1]);
}

static void print_overlaps(size_t cases) {
    const struct {
        const char *name;
        size_t count;
        Planter *plant;
        const void *how;
        bool pass_alone;
    } rows[] = {
        {"Two pairs of units that pass alone", 42, plant_story, &(SetHints){HINTS_NONE}, true},
        {"The same, logs name both", 42, plant_story, &(SetHints){HINTS_RIGHT}, true},
        {"The same, logs name one", 42, plant_story, &(SetHints){HINTS_PARTIAL}, true},
        {"The same, logs mislead", 42, plant_story, &(SetHints){HINTS_WRONG}, true},
        {"One unit clashes with four", 60, plant_hub, &(size_t){4}, false},
        {"Any two of five", 80, plant_limit, (size_t[]){2, 5}, false},
        {"Any four of nine", 80, plant_limit, (size_t[]){4, 9}, false},
        {"Nine weights, limit 40%", 80, plant_weights, (size_t[]){9, 40}, false},
        {"All have weights, limit 90%", 80, plant_weights, (size_t[]){80, 90}, false},
        {"All have weights, limit 50%", 80, plant_weights, (size_t[]){80, 50}, false},
    };
    puts("| Case | Units | Probes | Most | Excluded | Proved smallest |\n"
         "| --- | ---: | ---: | ---: | ---: | ---: |");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Mean mean = measure(cases, rows[i].count, rows[i].plant, rows[i].how,
                            (SetProblem){.units_pass_alone = rows[i].pass_alone});
        printf("| %s | %zu | %.1f | %.0f | %.1f | %.0f%% |\n", rows[i].name, rows[i].count,
               mean.probes, mean.most, mean.excluded, 100 * mean.smallest);
    }
}

typedef struct {
    SetShape shape;
    double rate;
} FlakyShape;

static void plant_flaky(SetWorld *world, const void *how) {
    const FlakyShape *flaky = how;
    set_world_scatter(world, flaky->shape.sizes);
    vec_each (fault, &world->faults)
        fault->rate = flaky->rate;
}

static void print_flaky(size_t cases) {
    const FlakyShape rows[] = {{{40, {0}}, 0},        {{40, {1}}, 1},   {{40, {1}}, 0.4},
                               {{40, {1}}, 0.2},      {{40, {2}}, 0.5}, {{40, {1, 1, 1}}, 0.7},
                               {{80, {1, 1, 2}}, 0.7}};
    puts("| Units | Flaky sets' sizes | Rate | Probes | All named | Valid list |\n"
         "| ---: | --- | ---: | ---: | ---: | ---: |");
    for (const FlakyShape *row = rows; row < rows + COUNT_OF(rows); row++) {
        Mean mean = measure(cases, row->shape.count, plant_flaky, row,
                            (SetProblem){.flaky = true, .confidence = 0.99});
        printf("| %zu | ", row->shape.count);
        print_sizes(row->shape.sizes);
        printf(" | %.1f | %.1f | %.1f%% | %.1f%% |\n", row->rate, mean.probes, 100 * mean.named,
               100 * mean.valid);
    }
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*print)(size_t cases);
    } tables[] = {{"mix", print_mix}, {"overlaps", print_overlaps}, {"flaky", print_flaky}};
    long cases = argc > 1 ? strtol(argv[1], NULL, 10) : 200;
    size_t printed = 0;
    for (size_t i = 0; cases > 0 && i < COUNT_OF(tables); i++)
        if (argc < 3 || !strcmp(argv[2], tables[i].name)) {
            printf("%s", printed++ ? "\n" : "");
            tables[i].print((size_t)cases);
        }
    if (!printed)
        fputs("usage: sets_main [CASES [mix|overlaps|flaky]]\n", stderr);
    return !printed || fflush(stdout) ? 2 : 0;
}
