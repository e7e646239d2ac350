/* The set search where verdicts mislead: flaky faults, probes that cannot tell, suites in which
 * leaving a unit out breaks another, and commands that always fail. */
#include "tests/sim/sets_claims.h"
#include "tests/unit/check.h"

static SetRun search_and_check_claims(SetWorld *world, SetProblem problem) {
    SetRun run = set_world_search(world, problem);
    assert_claims_were_seen(&run, &problem);
    return run;
}

/* The first unit has this outcome whenever the second is missing. */
static void plant_dependency(SetWorld *world, Outcome outcome) {
    PlantedSet *need = set_world_plant(world, set_world_pick(world, 1));
    free(need->unless);
    need->unless = set_world_pick(world, 1);
    need->outcome = outcome;
}

static void any_mixture_ends_with_honest_claims(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        SetWorld world = set_world_new(1 + seed % 14, seed);
        for (size_t faults = set_world_below(&world, 6); faults; faults--) {
            PlantedSet *fault =
                set_world_plant(&world, set_world_draw(&world, set_world_below(&world, 30) % 4));
            free(fault->unless);
            fault->unless = set_world_draw(&world, !set_world_below(&world, 3));
            fault->outcome = set_world_below(&world, 5) ? OUTCOME_FAIL : OUTCOME_UNKNOWN;
            fault->rate = set_world_below(&world, 6) ? 1 : 0.5;
        }
        world.unknown_share = seed % 4 ? 0 : 0.2;
        world.shuffled = true;
        world.own_signatures = set_world_below(&world, 2);
        world.hints = (SetHints)set_world_below(&world, 4);
        SetRun run =
            search_and_check_claims(&world, (SetProblem){.slots = 1 + set_world_below(&world, 3),
                                                         .confirm = !set_world_below(&world, 8),
                                                         .flaky = !set_world_below(&world, 16),
                                                         .first_only = !set_world_below(&world, 6),
                                                         .ddmin = !set_world_below(&world, 6)});
        set_run_end(&run, &world);
    }
}

static void a_unit_that_needs_another_is_not_blamed(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        SetWorld world = set_world_new(40, seed);
        plant_dependency(&world, OUTCOME_FAIL);
        set_world_scatter(&world, (const size_t[]){1, 0});
        world.own_signatures = true;
        SetRun run = set_world_solve(&world, (SetProblem){0});
        assert_true(bitset_equal(run.answer.exclude, world.faults.items[1].units));
        assert_int_equal(run.answer.sets.count, 1);
        assert_in_range(set_run_end(&run, &world), 1, 45);
    }
}

static void a_unit_that_needs_a_culprit_goes_with_it(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        SetWorld world = set_world_new(40, seed);
        plant_dependency(&world, OUTCOME_FAIL);
        set_world_plant(&world, bitset_copy(world.faults.items[0].unless));
        world.own_signatures = seed % 2;
        SetRun run = set_world_solve(&world, (SetProblem){.slots = 1 + seed % 3});
        assert_true(bitset_equal(run.answer.exclude, world.used));
        set_run_end(&run, &world);
    }
}

static void a_command_that_always_fails_blames_nobody(void **state) {
    (void)state;
    const size_t counts[] = {1, 2, 80, 2000};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        SetWorld world = set_world_new(counts[i / 2], i);
        set_world_plant(&world, bitset_new(world.count));
        SetRun run = search_and_check_claims(&world, (SetProblem){.flaky = i % 2});
        assert_true(set_run_names_faults(&run, &world));
        assert_int_equal(bitset_count(run.answer.exclude), 0);
        assert_false(run.answer.verified);
        assert_in_range(set_run_end(&run, &world), 2, 7);
    }
}

static void units_that_all_fail_alone_are_all_excluded(void **state) {
    (void)state;
    SetWorld world = set_world_new(30, 0);
    set_world_limit(&world, 1, 30);
    SetRun run = set_world_solve(&world, (SetProblem){0});
    assert_int_equal(run.answer.sets.count, 30);
    assert_in_range(set_run_end(&run, &world), 31, 50);
}

static void refusing_an_empty_list_is_no_fault(void **state) {
    (void)state;
    SetWorld world = set_world_new(20, 0);
    world.own_signatures = true;
    bitset_add(set_world_plant(&world, bitset_new(20))->units, 0);
    PlantedSet *refusal = set_world_plant(&world, bitset_new(20));
    free(refusal->unless);
    refusal->unless = bitset_full(20);
    SetRun run = search_and_check_claims(&world, (SetProblem){0});
    assert_true(run.answer.verified && !run.answer.doubt);
    assert_true(bitset_equal(run.answer.exclude, world.faults.items[0].units));
    set_run_end(&run, &world);
}

static void scattered_unknowns_are_worked_around(void **state) {
    (void)state;
    size_t cases = 300, named = 0, settled = 0, probes = 0;
    for (uint64_t seed = 0; seed < cases; seed++) {
        SetWorld world = set_world_new(60, seed);
        set_world_scatter(&world, (const size_t[]){1, 2, 0});
        world.unknown_share = 0.15;
        SetRun run = search_and_check_claims(&world, (SetProblem){0});
        assert_claims_are_true(&run, &world);
        named += set_run_names_faults(&run, &world);
        settled += !run.answer.doubt;
        probes += set_run_end(&run, &world);
    }
    /* In 28% of these, a planted set itself never gets a verdict. */
    assert_in_range(named, cases * 6 / 10, cases);
    assert_in_range(settled, cases * 6 / 10, cases);
    assert_in_range(probes / cases, 1, 40);
}

static void a_unit_that_cannot_be_judged_is_not_excluded(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        SetWorld world = set_world_new(60, seed);
        set_world_scatter(&world, (const size_t[]){1, 1, 0});
        world.faults.items[seed % 2].outcome = OUTCOME_UNKNOWN;
        SetRun run = search_and_check_claims(&world, (SetProblem){0});
        assert_true(bitset_equal(run.answer.exclude, world.faults.items[1 - seed % 2].units));
        assert_false(run.answer.verified);
        assert_in_range(set_run_end(&run, &world), 1, 40);
    }
}

static void a_command_that_never_tells_is_given_up(void **state) {
    (void)state;
    SetWorld world = set_world_new(500, 0);
    world.unknown_share = 1;
    SetRun run = search_and_check_claims(&world, (SetProblem){0});
    assert_int_equal(run.answer.sets.count + bitset_count(run.answer.exclude), 0);
    assert_false(run.answer.verified);
    assert_in_range(set_run_end(&run, &world), 2, 16);
}

/* As in a link of object files, where a missing one gives a different failure. */
static void narrowing_gets_past_other_failures(void **state) {
    (void)state;
    size_t cases = 200, probes = 0;
    for (uint64_t seed = 0; seed < cases; seed++) {
        SetWorld world = set_world_new(60, seed);
        for (size_t needs = 0; needs < 8; needs++)
            plant_dependency(&world, OUTCOME_UNKNOWN);
        set_world_scatter(&world, (const size_t[]){2, 0});
        SetRun run = search_and_check_claims(&world, (SetProblem){.first_only = true});
        assert_int_equal(run.answer.sets.count, 1);
        assert_true(bitset_equal(run.answer.sets.items[0].units, world.faults.items[8].units));
        assert_null(run.answer.doubt);
        probes += set_run_end(&run, &world);
    }
    assert_in_range(probes / cases, 1, 60);
}

typedef struct {
    size_t named, misnamed, valid, marked, probes;
} Tally;

static Tally tally_flaky(const SetShape *shape, double rate, SetProblem problem, size_t cases) {
    Tally tally = {0};
    for (uint64_t seed = 0; seed < cases; seed++) {
        SetWorld world = set_world_new(shape->count, seed);
        set_world_scatter(&world, shape->sizes);
        vec_each (fault, &world.faults)
            fault->rate = rate;
        world.shuffled = true;
        SetRun run = search_and_check_claims(&world, problem);
        if (problem.flaky && !run.answer.doubt)
            assert_true(run.answer.confidence >= problem.confidence && run.answer.confidence < 1);
        tally.named += set_run_names_faults(&run, &world);
        tally.misnamed +=
            run.answer.sets.count && !run.answer.doubt && !set_run_names_faults(&run, &world);
        tally.valid += set_run_is_valid(&run, &world);
        tally.marked += run.answer.sets.count && run.answer.confidence < 1;
        tally.probes += set_run_end(&run, &world);
    }
    return tally;
}

static const SetProblem FLAKY = {.flaky = true, .confidence = 0.99};

static void one_flaky_unit_is_named(void **state) {
    (void)state;
    Tally tally = tally_flaky(&(SetShape){40, {1}}, 0.4, FLAKY, 400);
    assert_in_range(tally.named, 397, 400);
    assert_in_range(tally.probes / 400, 1, 66);
}

static void several_flaky_culprits_give_a_valid_list(void **state) {
    (void)state;
    assert_in_range(tally_flaky(&(SetShape){40, {1, 1, 1}}, 0.7, FLAKY, 400).valid, 397, 400);
    assert_in_range(tally_flaky(&(SetShape){30, {1, 2}}, 0.6, FLAKY, 100).named, 99, 100);
    SetProblem wide = FLAKY;
    wide.slots = 4;
    assert_in_range(tally_flaky(&(SetShape){30, {1, 1}}, 0.5, wide, 100).named, 99, 100);
}

static void more_confidence_takes_more_passes(void **state) {
    (void)state;
    const double confidences[] = {0.9, 0.99, 0.9999};
    const size_t passes[] = {8, 21, 53};
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        SetProblem problem = {.flaky = true, .confidence = confidences[i]};
        Tally tally = tally_flaky(&(SetShape){40, {0}}, 0, problem, 1);
        assert_int_equal(tally.named, 1);
        assert_int_equal(tally.probes, passes[i]);
    }
}

static void a_flaky_machine_blames_nobody(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        SetWorld world = set_world_new(40, seed);
        set_world_plant(&world, bitset_new(40))->rate = 0.5;
        SetRun run = search_and_check_claims(&world, FLAKY);
        assert_true(set_run_names_faults(&run, &world));
        assert_int_equal(bitset_count(run.answer.exclude), 0);
        set_run_end(&run, &world);
    }
}

static void confirming_reruns_a_failure_and_notices_flakiness(void **state) {
    (void)state;
    const SetShape shape = {40, {1}};
    SetProblem problem = {.confirm = true, .confidence = 0.99};
    Tally steady = tally_flaky(&shape, 1, problem, 100);
    assert_int_equal(steady.marked, 0);
    assert_in_range(steady.probes - tally_flaky(&shape, 1, (SetProblem){0}, 100).probes, 100, 120);
    /* Half of these pass at once, which only `flaky` can help. */
    Tally unsteady = tally_flaky(&shape, 0.5, problem, 400);
    assert_in_range(unsteady.named, 170, 230);
    assert_in_range(unsteady.misnamed, 0, 8);
    problem.units_pass_alone = true;
    assert_in_range(tally_flaky(&shape, 0.5, problem, 400).misnamed, 0, 12);
    assert_in_range(unsteady.marked, unsteady.named * 3 / 4, 400);
}

static void a_failure_that_never_returns_blames_nobody(void **state) {
    (void)state;
    SetSearch *search = set_search_new(&(SetProblem){.count = 50, .confirm = true});
    size_t probes = 0;
    for (const SetProbe *probe; (probe = set_search_propose(search)); probes++)
        set_search_observe(search, probe,
                           &(SetVerdict){.outcome = probes ? OUTCOME_PASS : OUTCOME_FAIL});
    SetAnswer answer = set_search_answer(search);
    assert_in_range(probes, 2, 45);
    assert_int_equal(bitset_count(answer.exclude), 0);
    assert_non_null(answer.doubt);
    assert_int_equal(answer.sets.count, 1);
    assert_true(answer.sets.items[0].failures == 1 && !answer.sets.items[0].minimal);
    set_answer_free(&answer);
    set_search_free(search);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_mixture_ends_with_honest_claims),
        cmocka_unit_test(a_unit_that_needs_another_is_not_blamed),
        cmocka_unit_test(a_unit_that_needs_a_culprit_goes_with_it),
        cmocka_unit_test(a_command_that_always_fails_blames_nobody),
        cmocka_unit_test(units_that_all_fail_alone_are_all_excluded),
        cmocka_unit_test(refusing_an_empty_list_is_no_fault),
        cmocka_unit_test(scattered_unknowns_are_worked_around),
        cmocka_unit_test(a_unit_that_cannot_be_judged_is_not_excluded),
        cmocka_unit_test(a_command_that_never_tells_is_given_up),
        cmocka_unit_test(narrowing_gets_past_other_failures),
        cmocka_unit_test(one_flaky_unit_is_named),
        cmocka_unit_test(several_flaky_culprits_give_a_valid_list),
        cmocka_unit_test(more_confidence_takes_more_passes),
        cmocka_unit_test(a_flaky_machine_blames_nobody),
        cmocka_unit_test(confirming_reruns_a_failure_and_notices_flakiness),
        cmocka_unit_test(a_failure_that_never_returns_blames_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
