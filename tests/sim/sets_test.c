/* The set search on planted faults that always show: its answers against brute force, and what it
 * spends on them. */
#include "tests/sim/sets_claims.h"
#include "tests/unit/check.h"

enum { SMALL = 11 }; /* units, for brute force */

/* Overlapping faults, and a random way of running the search. */
static SetWorld small_world(uint64_t seed, SetProblem *problem) {
    SetWorld world = set_world_new(1 + seed % SMALL, seed);
    for (size_t faults = set_world_below(&world, 6); faults; faults--)
        set_world_plant(&world, set_world_draw(&world, 1 + set_world_below(&world, 4)));
    if (!set_world_below(&world, 5))
        set_world_weigh(&world, world.count, 30 + set_world_below(&world, 60));
    world.shuffled = true;
    world.own_signatures = set_world_below(&world, 2);
    world.hints = (SetHints)set_world_below(&world, 4);
    *problem = (SetProblem){.slots = 1 + set_world_below(&world, 6),
                            .confirm = !set_world_below(&world, 4),
                            .ddmin = !set_world_below(&world, 6)};
    return world;
}

/* Length, then loss, then units not preferred, as one number. */
static double price_of(const SetProblem *problem, const Bitset *list) {
    double price = 0;
    bitset_each (unit, list)
        price += 1e6 + 100 * problem->loss[unit] + !bitset_has(problem->preferred, unit);
    return price;
}

static double least_price(const SetWorld *world, const SetProblem *problem) {
    Bitset *list = bitset_new(world->count), *rest = bitset_new(world->count);
    uint64_t all = (UINT64_C(1) << world->count) - 1;
    double least = 1e18;
    for (list->words[0] = 0; list->words[0] <= all; list->words[0]++) {
        rest->words[0] = all & ~list->words[0];
        if (set_world_truth(world, rest) == OUTCOME_PASS && price_of(problem, list) < least)
            least = price_of(problem, list);
    }
    free(list);
    free(rest);
    return least;
}

static void lists_match_brute_force(void **state) {
    (void)state;
    size_t cases = 4000, smallest = 0, cheapest = 0;
    for (uint64_t seed = 0; seed < cases; seed++) {
        SetProblem problem;
        SetWorld world = small_world(seed, &problem);
        double loss[SMALL], cost[SMALL];
        for (size_t unit = 0; unit < world.count; unit++) {
            loss[unit] = (double)set_world_below(&world, 4);
            cost[unit] = (double)set_world_below(&world, 50);
        }
        Bitset *preferred = set_world_draw(&world, set_world_below(&world, 3));
        problem.loss = loss;
        problem.probe_cost = seed % 2 ? cost : NULL;
        problem.preferred = preferred;
        SetRun run = set_world_solve(&world, problem);
        double least = least_price(&world, &problem);
        if (run.answer.quality == LIST_SMALLEST)
            assert_int_equal(bitset_count(run.answer.exclude), (size_t)(least / 1e6));
        smallest += run.answer.quality == LIST_SMALLEST;
        cheapest += price_of(&problem, run.answer.exclude) == least;
        free(preferred);
        set_run_end(&run, &world);
    }
    assert_in_range(smallest, cases * 93 / 100, cases);
    assert_in_range(cheapest, cases * 93 / 100, cases);
}

static void known_sets_are_met_and_never_probed(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        SetProblem problem;
        SetWorld world = small_world(seed, &problem);
        SetList known = {0};
        for (size_t i = 0; i < world.faults.count; i += 2)
            vec_push(&known, world.faults.items[i].units);
        problem.known = &known;
        SetRun run = set_world_solve(&world, problem);
        vec_free(&known);
        set_run_end(&run, &world);
    }
}

static void first_only_stops_at_one_set(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        SetProblem problem;
        SetWorld world = small_world(seed, &problem);
        problem.first_only = true;
        SetRun run = set_world_search(&world, problem);
        assert_claims_were_seen(&run, &problem);
        assert_claims_are_true(&run, &world);
        assert_int_equal(run.answer.sets.count, world.faults.count || world.limit > 0);
        assert_int_equal(bitset_count(run.answer.exclude), 0);
        assert_null(run.answer.doubt);
        set_run_end(&run, &world);
    }
}

typedef struct {
    size_t probes, rounds, cancelled;
    double cost;
} Spent;

/* Each search must name every fault of the shape. */
static Spent spend(const SetShape *shape, SetWorld style, SetProblem problem, size_t cases) {
    Spent spent = {0};
    for (uint64_t seed = 0; seed < cases; seed++) {
        SetWorld world = set_world_new(shape->count, seed);
        world.hints = style.hints;
        world.own_signatures = style.own_signatures;
        world.shuffled = style.shuffled;
        set_world_scatter(&world, shape->sizes);
        SetRun run = set_world_solve(&world, problem);
        assert_true(set_run_names_faults(&run, &world));
        assert_int_equal(bitset_count(run.answer.exclude), world.faults.count);
        assert_int_equal(run.answer.quality, LIST_SMALLEST);
        spent.rounds += run.rounds;
        spent.cancelled += run.cancelled;
        spent.cost += run.cost;
        spent.probes += set_run_end(&run, &world);
    }
    return spent;
}

static void the_mix_costs_little_over_the_bound(void **state) {
    (void)state;
    size_t cases = 30, probes = 0, baseline = 0;
    double bound = 0;
    for (const SetShape *shape = SET_MIX; shape < SET_MIX + COUNT_OF(SET_MIX); shape++) {
        probes += spend(shape, (SetWorld){0}, (SetProblem){0}, cases).probes;
        baseline += spend(shape, (SetWorld){0}, (SetProblem){.ddmin = true}, cases).probes;
        bound += (double)cases * set_shape_bits(shape);
    }
    assert_in_range(probes, (size_t)bound, (size_t)(1.32 * bound));
    assert_in_range(baseline, (size_t)(2 * bound), (size_t)(3 * bound));
}

static void eight_slots_take_a_third_of_the_rounds(void **state) {
    (void)state;
    for (const SetShape *shape = SET_MIX; shape->count == 80; shape++) {
        Spent alone = spend(shape, (SetWorld){0}, (SetProblem){0}, 20);
        Spent together = spend(shape, (SetWorld){0}, (SetProblem){.slots = 8}, 20);
        assert_in_range(together.rounds, 1, alone.rounds * 38 / 100);
        assert_true(together.cancelled > 0);
        spend(shape, (SetWorld){.shuffled = true}, (SetProblem){.slots = 8}, 20);
    }
}

static void a_sound_suite_takes_one_probe(void **state) {
    (void)state;
    assert_int_equal(spend(&(SetShape){80, {0}}, (SetWorld){0}, (SetProblem){0}, 1).probes, 1);
    assert_int_equal(spend(&(SetShape){1, {0}}, (SetWorld){0}, (SetProblem){0}, 1).probes, 1);
    assert_int_equal(spend(&(SetShape){0, {0}}, (SetWorld){0}, (SetProblem){0}, 1).probes, 0);
    assert_int_equal(spend(&(SetShape){1, {1}}, (SetWorld){0}, (SetProblem){0}, 1).probes, 2);
}

static void a_hub_is_excluded_alone(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        SetWorld world = set_world_new(60, seed);
        size_t hub = set_world_hub(&world, 2 + seed % 30);
        SetRun run = set_world_solve(&world, (SetProblem){0});
        assert_int_equal(bitset_count(run.answer.exclude), 1);
        assert_true(bitset_has(run.answer.exclude, hub));
        assert_in_range(set_run_end(&run, &world), 1, 35);
    }
}

static void two_pairs_lose_their_lesser_members(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 400; seed++) {
        SetWorld world = set_world_new(42, seed);
        set_world_scatter(&world, (const size_t[]){2, 2, 0});
        world.own_signatures = true;
        world.hints = (SetHints)(seed % 4);
        double loss[42];
        for (size_t unit = 0; unit < world.count; unit++)
            loss[unit] = bitset_has(world.used, unit) ? 3 : 1;
        Bitset *wanted = bitset_new(world.count);
        vec_each (fault, &world.faults) {
            size_t first = bitset_next(fault->units, 0);
            size_t lesser = seed % 3 ? first : bitset_next(fault->units, first + 1);
            loss[lesser] = 2;
            bitset_add(wanted, lesser);
        }
        SetRun run = set_world_solve(
            &world, (SetProblem){.units_pass_alone = true, .loss = loss, .probe_cost = loss});
        assert_true(set_run_names_faults(&run, &world));
        assert_true(bitset_equal(run.answer.exclude, wanted));
        vec_each (seen, &run.seen)
            assert_true(bitset_count(seen->units) > 1);
        free(wanted);
        assert_in_range(set_run_end(&run, &world), 1, 33);
    }
}

static void hints_save_much_and_cost_little(void **state) {
    (void)state;
    const SetShape shape = {80, {1, 2, 2}};
    size_t cases = 50, probes[4];
    for (SetHints hints = HINTS_NONE; hints <= HINTS_WRONG; hints++) {
        SetWorld style = {.hints = hints, .own_signatures = true};
        probes[hints] = spend(&shape, style, (SetProblem){0}, cases).probes;
    }
    assert_in_range(probes[HINTS_RIGHT], 1, probes[HINTS_NONE] / 2);
    assert_in_range(probes[HINTS_PARTIAL], 1, probes[HINTS_NONE] * 3 / 4);
    assert_in_range(probes[HINTS_WRONG], 1, probes[HINTS_NONE] + 4 * cases);
}

static void signatures_tell_faults_apart(void **state) {
    (void)state;
    const SetShape shape = {80, {2, 2, 2, 2}};
    SetProblem problem = {.units_pass_alone = true};
    assert_true(spend(&shape, (SetWorld){.own_signatures = true}, problem, 100).probes <
                spend(&shape, (SetWorld){0}, problem, 100).probes);
}

static void costly_units_are_probed_less(void **state) {
    (void)state;
    double cost[80], blind = 0;
    for (size_t unit = 0; unit < COUNT_OF(cost); unit++)
        cost[unit] = unit % 10 ? 1 : 100;
    const SetShape shape = {80, {1, 2}};
    for (uint64_t seed = 0; seed < 50; seed++) {
        SetWorld world = set_world_new(shape.count, seed);
        set_world_scatter(&world, shape.sizes);
        SetRun run = set_world_solve(&world, (SetProblem){0});
        vec_each (seen, &run.seen)
            bitset_each (unit, seen->units)
                blind += cost[unit];
        set_run_end(&run, &world);
    }
    assert_true(spend(&shape, (SetWorld){0}, (SetProblem){.probe_cost = cost}, 50).cost <
                blind / 2);
}

static void size_limits_end_without_an_enumeration(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 150; seed++) {
        SetWorld world = set_world_new(80, seed);
        if (seed % 3)
            set_world_weigh(&world, seed % 3 == 1 ? 9 : 80, 30 + seed % 61);
        else
            set_world_limit(&world, 4, 9);
        SetRun run = set_world_solve(&world, (SetProblem){0});
        assert_true(seed % 3 || bitset_count(run.answer.exclude) == 6);
        Bitset *unexplained = bitset_copy(run.answer.exclude);
        vec_each (set, &run.answer.sets)
            bitset_subtract(unexplained, set->units);
        assert_true(seed % 3 == 2 || !bitset_count(unexplained));
        free(unexplained);
        assert_in_range(set_run_end(&run, &world), 1, seed % 3 == 2 ? 170 : 105);
    }
}

static void a_limit_on_the_sum_excludes_the_heaviest(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        SetWorld world = set_world_new(80, seed);
        set_world_weigh(&world, 80, 85);
        SetProblem problem = {.probe_cost = world.weights, .loss = world.weights};
        SetRun run = set_world_solve(&world, problem);
        assert_in_range(bitset_count(run.answer.exclude), 1, 8);
        set_run_end(&run, &world);
    }
}

static void a_size_limit_hides_no_other_fault(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        SetWorld world = set_world_new(80, seed);
        set_world_limit(&world, 4, 9);
        set_world_scatter(&world, (const size_t[]){1, 2, 0});
        SetRun run = set_world_solve(&world, (SetProblem){0});
        size_t named = 0;
        vec_each (set, &run.answer.sets)
            named += bitset_count(set->units) < 4;
        assert_int_equal(named, 2);
        assert_int_equal(bitset_count(run.answer.exclude), 8);
        set_run_end(&run, &world);
    }
}

static void large_suites_stay_near_the_bound(void **state) {
    (void)state;
    SetWorld world = set_world_new(2000, 1);
    for (size_t fault = 0; fault < 50; fault++)
        set_world_plant(&world, set_world_pick(&world, fault % 10 ? 1 : 2));
    SetRun run = set_world_solve(&world, (SetProblem){0});
    assert_true(set_run_names_faults(&run, &world));
    assert_in_range(set_run_end(&run, &world), 1, 500);
    const SetShape huge = {100000, {1, 1, 2}};
    assert_in_range(spend(&huge, (SetWorld){0}, (SetProblem){0}, 1).probes, 1,
                    (size_t)(1.25 * set_shape_bits(&huge)));
}

static void the_same_verdicts_give_the_same_proposals(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        SetProblem problem;
        SetWorld first = small_world(seed, &problem), second = small_world(seed, &problem);
        SetRun one = set_world_search(&first, problem), other = set_world_search(&second, problem);
        assert_int_equal(one.seen.count, other.seen.count);
        for (size_t i = 0; i < one.seen.count; i++)
            assert_true(bitset_equal(one.seen.items[i].units, other.seen.items[i].units));
        set_run_end(&one, &first);
        set_run_end(&other, &second);
    }
}

static void a_cancelled_probe_is_proposed_again(void **state) {
    (void)state;
    SetSearch *search = set_search_new(&(SetProblem){.count = 9, .slots = 1});
    const SetProbe *probe = set_search_propose(search);
    assert_null(set_search_propose(search));
    set_search_observe(search, probe, &(SetVerdict){.outcome = OUTCOME_CANCELLED});
    probe = set_search_propose(search);
    assert_int_equal(probe->ticket, 1);
    assert_int_equal(bitset_count(probe->units), 9);
    set_search_free(search);
}

static void a_search_cut_short_gives_what_it_has(void **state) {
    (void)state;
    size_t longest = 0;
    for (size_t verdicts = 1; verdicts < 28; verdicts++) {
        SetWorld world = set_world_new(200, 5);
        set_world_scatter(&world, (const size_t[]){1, 1, 2, 0});
        world.stop_after = verdicts;
        SetRun run = set_world_search(&world, (SetProblem){0});
        assert_claims_are_true(&run, &world);
        assert_false(run.answer.verified);
        assert_non_null(run.answer.doubt);
        assert_true(run.answer.sets.count > 0);
        assert_true(bitset_within(run.answer.exclude, world.used));
        assert_true(bitset_count(run.answer.exclude) >= longest);
        longest = bitset_count(run.answer.exclude);
        set_run_end(&run, &world);
    }
    assert_in_range(longest, 2, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_match_brute_force),
        cmocka_unit_test(known_sets_are_met_and_never_probed),
        cmocka_unit_test(first_only_stops_at_one_set),
        cmocka_unit_test(the_mix_costs_little_over_the_bound),
        cmocka_unit_test(eight_slots_take_a_third_of_the_rounds),
        cmocka_unit_test(a_sound_suite_takes_one_probe),
        cmocka_unit_test(a_hub_is_excluded_alone),
        cmocka_unit_test(two_pairs_lose_their_lesser_members),
        cmocka_unit_test(hints_save_much_and_cost_little),
        cmocka_unit_test(signatures_tell_faults_apart),
        cmocka_unit_test(costly_units_are_probed_less),
        cmocka_unit_test(size_limits_end_without_an_enumeration),
        cmocka_unit_test(a_limit_on_the_sum_excludes_the_heaviest),
        cmocka_unit_test(a_size_limit_hides_no_other_fault),
        cmocka_unit_test(large_suites_stay_near_the_bound),
        cmocka_unit_test(the_same_verdicts_give_the_same_proposals),
        cmocka_unit_test(a_cancelled_probe_is_proposed_again),
        cmocka_unit_test(a_search_cut_short_gives_what_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
