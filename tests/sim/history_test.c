/* The history search on failures that always show: planted cases, with answers and probe counts. */
#include "tests/sim/history_world.h"
#include "tests/unit/check.h"

static void expect_culprit(PlantedHistory *history) {
    HistorySearch *search = planted_start(history);
    planted_run(history, search);
    for (size_t fault = 0; fault < history->faults.count; fault++) {
        HistoryAnswer answer = history_search_answer(search, fault);
        assert_int_equal(answer.status, HISTORY_FOUND);
        assert_int_equal(answer.culprit, history->faults.items[fault].culprit);
        assert_int_equal(answer.candidates.count, 1);
        assert_false(answer.came_and_went);
        history_answer_free(&answer);
    }
    for (size_t at = 0; at < history->problem.count; at++)
        assert_in_range(history->runs[at], 0, 1 + history->cancelled);
    history_search_free(search);
}

static void expect_range(PlantedHistory *history, size_t first, size_t last) {
    HistoryAnswer answer = planted_solve(history);
    assert_int_equal(answer.status, first == last ? HISTORY_FOUND : HISTORY_UNTESTABLE);
    assert_int_equal(answer.candidates.count, last - first + 1);
    assert_int_equal(answer.candidates.items[0], first);
    assert_int_equal(answer.boundary, last);
    history_answer_free(&answer);
}

static void one_slot_matches_exact_halving(void **state) {
    (void)state;
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
        size_t ours = 0, halving = 0;
        for (size_t seed = 0; seed < 300; seed++) {
            PlantedHistory history = planted_new(shape, 20 + seed, seed);
            planted_add_any_fault(&history, 1);
            expect_culprit(&history);
            ours += history.probes - 2;
            halving += planted_halving_probes(&history);
            planted_free(&history);
        }
        assert_in_range(ours, 0, halving + halving / 100);
    }
}

static void slots_split_evenly(void **state) {
    (void)state;
    static const size_t CASES[][3] = {{1, 1, 0},   {256, 1, 8}, {81, 2, 4},
                                      {500, 7, 3}, {125, 4, 3}, {4225, 64, 2}};
    for (size_t row = 0; row < COUNT_OF(CASES); row++) {
        size_t size = CASES[row][0], slots = CASES[row][1];
        for (size_t culprit = 1; culprit <= size; culprit += 1 + size / 60 * (size > 500)) {
            PlantedHistory history = planted_new(SHAPE_LINE, size, culprit);
            history.problem.slots = slots;
            history.problem.find_fix = culprit % 2;
            planted_add_fault(&history, culprit, 1);
            expect_culprit(&history);
            assert_in_range(planted_rounds(&history), 0, CASES[row][2] + (slots > 1 ? 1 : 2));
            planted_free(&history);
        }
    }
}

static void any_shape_slots_and_order(void **state) {
    (void)state;
    for (size_t seed = 0; seed < 1500; seed++) {
        PlantedHistory history = planted_new(seed % SHAPE_COUNT, 8 + seed % 200, seed);
        history.problem.slots = planted_pick(&history, 1, 20);
        history.problem.find_fix = planted_pick(&history, 0, 2);
        history.uneven = true;
        for (size_t faults = planted_pick(&history, 1, 6); faults > 0; faults--)
            planted_add_any_fault(&history, 1);
        expect_culprit(&history);
        planted_free(&history);
    }
}

static void four_regressions_share_probes(void **state) {
    (void)state;
    for (size_t seed = 0; seed < 300; seed++) {
        PlantedHistory history = planted_new(SHAPE_LINE, 256, seed);
        for (size_t fault = 0; fault < 4; fault++)
            planted_add_any_fault(&history, 1);
        expect_culprit(&history);
        assert_in_range(history.probes, 0, 29);
        planted_free(&history);
    }
}

static void large_history(void **state) {
    (void)state;
    PlantedHistory history = planted_new(SHAPE_MERGED, 200000, 1);
    planted_add_any_fault(&history, 1);
    expect_culprit(&history);
    assert_in_range(history.probes, 0, 2 + 19);
    planted_free(&history);
}

static void looks_beside_a_stretch_first(void **state) {
    (void)state;
    for (size_t before = 0; before < 2; before++) {
        size_t probes = 0, cases = 300;
        for (size_t seed = 0; seed < cases; seed++) {
            PlantedHistory history = planted_new(SHAPE_LINE, 500, seed);
            size_t start = planted_pick(&history, 120, 250);
            planted_add_stretch(&history, start, start + 150);
            planted_add_fault(&history,
                              before ? planted_pick(&history, 1, start)
                                     : planted_pick(&history, start + 151, 501),
                              1);
            expect_culprit(&history);
            probes += history.probes;
            planted_free(&history);
        }
        assert_in_range(probes, 0, 13 * cases);
    }
}

static void finds_the_edges_of_a_long_stretch(void **state) {
    (void)state;
    for (size_t start = 1; start <= 800; start++) {
        PlantedHistory history = planted_new(SHAPE_LINE, 1000, start);
        planted_add_stretch(&history, start, start + 200);
        planted_add_fault(&history, start + 90, 1);
        expect_range(&history, start, start + 200);
        assert_in_range(history.probes, 0, 29);
        planted_free(&history);
    }
}

static void finds_islands_in_a_stretch(void **state) {
    (void)state;
    static const size_t CASES[][2] = {{16, 1}, {200, 41}};
    for (size_t row = 0; row < COUNT_OF(CASES); row++) {
        size_t length = CASES[row][0], island = CASES[row][1];
        for (size_t first = 301; first + island < 300 + length; first++) {
            PlantedHistory history = planted_new(SHAPE_LINE, 1000, first);
            planted_add_stretch(&history, 300, first);
            planted_add_stretch(&history, first + island, 300 + length);
            planted_add_fault(&history, first, 1);
            expect_range(&history, 300, first);
            planted_free(&history);
        }
    }
}

static void scattered_untestables_hide_nothing(void **state) {
    (void)state;
    for (size_t seed = 0; seed < 1000; seed++) {
        PlantedHistory history = planted_new(SHAPE_LINE, 512, seed);
        history.problem.slots = seed % 3 ? 1 : 5;
        for (size_t at = 2; at < 512; at += planted_pick(&history, 2, 3 + seed % 12))
            bitset_add(history.untestable, at);
        size_t culprit = planted_add_any_fault(&history, 1);
        expect_range(&history, culprit - bitset_has(history.untestable, culprit - 1),
                     culprit + bitset_has(history.untestable, culprit));
        planted_free(&history);
    }
}

/* What is left of the boundary's ancestors once every one that can be tested has been. */
static Bitset *all_that_is_left(const PlantedHistory *history, const Bitset *closed,
                                size_t boundary) {
    Bitset *ancestors = planted_ancestors(history, boundary), *left = bitset_copy(ancestors);
    bitset_each (at, ancestors) {
        if (at == boundary || bitset_has(closed, at))
            continue;
        assert_false(bitset_has(history->faults.items[0].present, at));
        Bitset *cleared = planted_ancestors(history, at);
        bitset_subtract(left, cleared);
        free(cleared);
    }
    free(ancestors);
    return left;
}

static void skipped_are_never_probed(void **state) {
    (void)state;
    for (size_t seed = 0; seed < 500; seed++) {
        PlantedHistory history = planted_new(seed % SHAPE_COUNT, 60, seed);
        Bitset *skipped = bitset_new(history.problem.count);
        for (size_t at = 1; at + 1 < skipped->size; at++)
            if (planted_pick(&history, 0, 2))
                bitset_add(skipped, at);
        history.problem.skipped = skipped;
        history.problem.slots = 1 + seed % 4;
        size_t culprit = planted_add_any_fault(&history, 1), guilty = 0;
        HistoryAnswer answer = planted_solve(&history);
        bitset_each (at, skipped)
            assert_int_equal(history.runs[at], 0);
        Bitset *left = all_that_is_left(&history, skipped, answer.boundary);
        vec_each (candidate, &answer.candidates) {
            assert_true(bitset_has(left, *candidate));
            guilty += *candidate == culprit;
        }
        assert_int_equal(guilty, 1);
        history_answer_free(&answer);
        free(left);
        free(skipped);
        planted_free(&history);
    }
}

static void expect_proof(const PlantedHistory *history, size_t culprit) {
    const HistoryProblem *problem = &history->problem;
    const Bitset *present = history->faults.items[0].present;
    assert_true(history->runs[culprit] && bitset_has(present, culprit));
    for (size_t edge = problem->parent_start[culprit]; edge < problem->parent_start[culprit + 1];
         edge++) {
        size_t parent = problem->parents[edge];
        assert_false(history->runs[parent] && bitset_has(present, parent) && !history->cancelled);
        Bitset *later = planted_descendants(history, parent);
        size_t passes = 0;
        bitset_each (at, later)
            passes += history->runs[at] && !bitset_has(present, at);
        assert_true(passes);
        free(later);
    }
}

static void failures_that_come_and_go(void **state) {
    (void)state;
    for (size_t seed = 0; seed < 1000; seed++) {
        PlantedHistory history = planted_new(seed % SHAPE_COUNT, 100, seed);
        history.problem.slots = 1 + seed % 7;
        planted_add_any_fault(&history, 1);
        Bitset *present = history.faults.items[0].present;
        for (size_t at = 1; at + 1 < present->size; at++)
            if (planted_pick(&history, 0, 3) == 0)
                (planted_pick(&history, 0, 2) ? bitset_add : bitset_remove)(present, at);
        HistoryAnswer answer = planted_solve(&history);
        assert_int_equal(answer.status, HISTORY_FOUND);
        expect_proof(&history, answer.culprit);
        history_answer_free(&answer);
        planted_free(&history);
    }
}

static size_t probes_with_hints(bool right, size_t seed) {
    PlantedHistory history = planted_new(seed % 2 ? SHAPE_LINE : SHAPE_MERGED, 200, seed);
    size_t culprit = planted_add_any_fault(&history, 1);
    HistorySearch *search = planted_start(&history);
    for (size_t hint = 0; hint < 4; hint++)
        history_search_set_weight(search, 0,
                                  right && !hint ? culprit : planted_pick(&history, 1, 200), 100);
    planted_run(&history, search);
    HistoryAnswer answer = history_search_answer(search, 0);
    assert_int_equal(answer.culprit, culprit);
    history_answer_free(&answer);
    history_search_free(search);
    planted_free(&history);
    return history.probes - 2;
}

static void hints_save_probes_or_cost_a_few(void **state) {
    (void)state;
    size_t right = 0, wrong = 0, cases = 200;
    for (size_t seed = 0; seed < cases; seed++) {
        right += probes_with_hints(true, seed);
        wrong += probes_with_hints(false, seed);
    }
    assert_in_range(right, 0, 5 * cases);
    assert_in_range(wrong, 0, 10 * cases);
}

static void cheap_candidates_come_first(void **state) {
    (void)state;
    for (size_t culprit = 1; culprit <= 128; culprit++) {
        PlantedHistory history = planted_new(SHAPE_LINE, 128, culprit);
        history.problem.slots = culprit % 2 ? 1 : 3;
        planted_add_fault(&history, culprit, 1);
        HistorySearch *search = planted_start(&history);
        for (size_t at = 3; at < 128; at += 8)
            history_search_set_cost(search, at, 0.02);
        planted_run(&history, search);
        size_t dear = 0;
        for (size_t at = 1; at < 128; at++)
            dear += at % 8 == 3 ? 0 : history.runs[at];
        assert_in_range(dear, 0, history.problem.slots == 1 ? 3 : 4);
        history_search_free(search);
        planted_free(&history);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_slot_matches_exact_halving),
        cmocka_unit_test(slots_split_evenly),
        cmocka_unit_test(any_shape_slots_and_order),
        cmocka_unit_test(four_regressions_share_probes),
        cmocka_unit_test(large_history),
        cmocka_unit_test(looks_beside_a_stretch_first),
        cmocka_unit_test(finds_the_edges_of_a_long_stretch),
        cmocka_unit_test(finds_islands_in_a_stretch),
        cmocka_unit_test(scattered_untestables_hide_nothing),
        cmocka_unit_test(skipped_are_never_probed),
        cmocka_unit_test(failures_that_come_and_go),
        cmocka_unit_test(hints_save_probes_or_cost_a_few),
        cmocka_unit_test(cheap_candidates_come_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
