/* Applies --only, --test-list and --shard, and explains a name that selects nothing. */
#include "bisect/probe/selection.h"

#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/layout.h"

static bool refuse_name(const Suite *suite, const char *name, Error *error) {
    if (strlist_has(&suite->filtered, name))
        return fail_input(error,
                          "--only %s: the build's filter, %s, leaves it out; `ctsbisect exclude` "
                          "tries such categories",
                          name, suite->description.filter ? suite->description.filter : "");
    StrList names = suite->spec.kind == &CMAKE_SUITE
                        ? layout_folder_categories(suite->spec.source, &suite->spec.layout)
                        : (StrList){0};
    if (strlist_has(&names, name))
        error_set(EXIT_BAD_INPUT, error,
                  "--only %s: this configuration does not build it; switch it on "
                  "with its CMake option",
                  name);
    vec_each (unit, &suite->units)
        strlist_add(&names, unit->name);
    const char *closest = strlist_closest(&names, name);
    if (closest)
        error_set(EXIT_BAD_INPUT, error, "--only %s: there is no such category; did you mean %s?",
                  name, closest);
    strlist_free(&names);
    return fail_input(error, "--only %s: there is no such category; `ctsbisect list` shows them",
                      name);
}

static bool select_only(const Suite *suite, const StrList *only, Bitset *units, Error *error) {
    if (only->count)
        bitset_clear(units);
    vec_each (name, only) {
        size_t unit = suite_find_unit(suite, *name);
        if (unit == NO_UNIT)
            return refuse_name(suite, *name, error);
        bitset_add(units, unit);
    }
    return true;
}

static bool is_in_test_list(const Suite *suite, const Unit *unit) {
    vec_each_pointer (program, &unit->programs)
        if (test_list_starts(&suite->test_list, program))
            return true;
    return false;
}

static bool select_listed(const Suite *suite, const SuiteSettings *settings, Bitset *units,
                          Error *error) {
    for (size_t unit = 0; unit < suite->units.count; unit++) {
        const Unit *own = &suite->units.items[unit];
        if (is_in_test_list(suite, own))
            continue;
        if (strlist_has(&settings->only, own->name))
            return fail_input(error, "--only %s: no line of %s starts it", own->name,
                              settings->test_list);
        bitset_remove(units, unit);
    }
    return bitset_count(units) ||
           fail_input(error, "no line of %s starts a program of this suite; is it the right list?",
                      settings->test_list);
}

StrList selection_missing_programs(const Suite *suite) {
    Map present = {0};
    StrList missing = {0};
    vec_each (unit, &suite->units)
        vec_each_pointer (program, &unit->programs)
            map_put(&present, path_name(program), program);
    vec_each (run, &suite->test_list.runs)
        if (!map_get(&present, path_name(run->program)))
            strlist_add_once(&missing, path_name(run->program));
    map_free(&present, NULL);
    return missing;
}

typedef struct {
    size_t unit;
    double weight;
} Weighed;

static int heaviest_first(const void *left, const void *right) {
    const Weighed *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : (a->unit > b->unit) - (a->unit < b->unit);
}

/* What a source costs on average, for the units that were never measured. */
static double seconds_per_source(const Suite *suite) {
    double seconds = 0, sources = 0;
    vec_each (unit, &suite->units) {
        seconds += unit->shard_seconds;
        sources += unit->shard_seconds > 0 ? (double)unit->sources + 1 : 0;
    }
    return sources > 0 ? seconds / sources : 1;
}

/* Deals out the units, the heaviest first, each to the lightest shard. All runners must come to one
 * partition, so the times that weigh are those of a shared history, and never a runner's own. */
static void select_shard(const Suite *suite, size_t shard, size_t count, Bitset *units) {
    VEC(Weighed) order = {0};
    double per_source = seconds_per_source(suite);
    bitset_each (index, units) {
        const Unit *unit = &suite->units.items[index];
        vec_push(&order, (Weighed){index, unit->shard_seconds > 0
                                              ? unit->shard_seconds
                                              : per_source * ((double)unit->sources + 1)});
    }
    if (order.count)
        qsort(order.items, order.count, sizeof *order.items, heaviest_first);
    count = count < order.count ? count : order.count;
    double *loads = mem_alloc(count + 1, sizeof *loads);
    vec_each (weighed, &order) {
        size_t lightest = 0;
        for (size_t other = 1; other < count; other++)
            lightest = loads[other] < loads[lightest] ? other : lightest;
        loads[lightest] += weighed->weight;
        if (lightest + 1 != shard)
            bitset_remove(units, weighed->unit);
    }
    free(loads);
    vec_free(&order);
}

bool selection_check_suite(const Suite *suite, Error *error) {
    if (suite->units.count || suite->filtered.count || suite->spec.kind != &CMAKE_SUITE)
        return true;
    Layout layout = layout_for(suite->spec.source, &suite->spec.layout);
    return fail_input(error,
                      "%s is not a suite: ctest has no tests, and no folder below %s/ makes a "
                      "program named %s; switch its tests on, or describe its layout with "
                      "--categories-dir and --programs",
                      suite->spec.source, layout.categories, layout.programs);
}

Bitset *selection_of(const Suite *suite, const SuiteSettings *settings, Error *error) {
    Bitset *units = bitset_full(suite->units.count);
    if (!select_only(suite, &settings->only, units, error) ||
        (suite->spec.test_list && !select_listed(suite, settings, units, error))) {
        free(units);
        return NULL;
    }
    if (settings->shard_count)
        select_shard(suite, settings->shard, settings->shard_count, units);
    return units;
}
