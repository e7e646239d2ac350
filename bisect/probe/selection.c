/* Applies --only and --shard, and explains a name that selects nothing. */
#include "bisect/probe/selection.h"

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

static int by_size(const void *left, const void *right) {
    const Unit *a = *(const Unit *const *)left, *b = *(const Unit *const *)right;
    return a->sources != b->sources ? (a->sources < b->sources) - (a->sources > b->sources)
                                    : strcmp(a->name, b->name);
}

/* Deals out the units, the largest first, each to the lightest shard. Only the count of sources
 * weighs, since measured times differ between runners, which must all come to one partition. */
static void select_shard(const Suite *suite, size_t shard, size_t count, Bitset *units) {
    VEC(const Unit *) order = {0};
    bitset_each (unit, units)
        vec_push(&order, &suite->units.items[unit]);
    if (order.count)
        qsort(order.items, order.count, sizeof *order.items, by_size);
    count = count < order.count ? count : order.count;
    size_t *loads = mem_alloc(count + 1, sizeof *loads);
    vec_each (unit, &order) {
        size_t lightest = 0;
        for (size_t other = 1; other < count; other++)
            lightest = loads[other] < loads[lightest] ? other : lightest;
        loads[lightest] += (*unit)->sources + 1;
        if (lightest + 1 != shard)
            bitset_remove(units, (size_t)(*unit - suite->units.items));
    }
    free(loads);
    vec_free(&order);
}

bool selection_check_suite(const Suite *suite, Error *error) {
    if (suite->units.count || suite->filtered.count || suite->spec.kind != &CMAKE_SUITE)
        return true;
    Layout layout = layout_for(suite->spec.source, &suite->spec.layout);
    return fail_input(error,
                      "%s is not a suite: no folder below %s/ makes a program named %s; "
                      "describe its layout with --categories-dir and --programs",
                      suite->spec.source, layout.categories, layout.programs);
}

Bitset *selection_of(const Suite *suite, const SuiteSettings *settings, Error *error) {
    Bitset *units = bitset_full(suite->units.count);
    if (!select_only(suite, &settings->only, units, error)) {
        free(units);
        return NULL;
    }
    if (settings->shard_count)
        select_shard(suite, settings->shard, settings->shard_count, units);
    return units;
}
