#include "bisect/categories/case_summary.h"

#include "base/str.h"
#include "bisect/result/query.h"
#include "build/frameworks/framework.h"

bool units_are_cases(const Result *result) {
    return suite_kind_is(result, "lit");
}

static const KnownCase *entry_for(const KnownCases *known, const CaseResult *test) {
    return known_case_find(known, test->whole_unit ? NULL : test->category, test->name);
}

/* Maps the path of each case to its result. */
static Map cases_by_path(const Result *result, bool (*wanted)(const CaseResult *)) {
    Map cases = {0};
    vec_each_pointer (test, &result->cases) {
        char *path = case_result_path(test);
        if (wanted(test))
            map_put(&cases, path, test);
        free(path);
    }
    return cases;
}

/* A flaky case is expected to pass now and then, so its pass is no news. */
static void add_if_listed(Result *result, const KnownCases *known, const Map *failed,
                          const char *category, const char *name) {
    const KnownCase *entry = known_case_find(known, category, name);
    char *path = entry && entry->status != CASE_FLAKE ? case_path(category, name) : NULL;
    if (path && !map_get(failed, path))
        strlist_add(&result->passing_again, path);
    free(path);
}

void cases_compare(Result *result, const KnownCases *known) {
    vec_each_pointer (test, &result->cases) {
        const KnownCase *entry = entry_for(known, test);
        test->listed = entry ? entry->status : CASE_NOT_RUN;
        test->expected = known_case_allows(entry, test->status);
    }
    Map failed = cases_by_path(result, case_result_failed);
    strlist_free(&result->passing_again);
    vec_each_pointer (category, &result->categories) {
        vec_each (name, &category->passed_cases)
            add_if_listed(result, known, &failed, category->name, *name);
        if (units_are_cases(result) && category->status == CATEGORY_PASSED)
            add_if_listed(result, known, &failed, NULL, category->name);
    }
    strlist_sort(&result->passing_again);
    map_free(&failed, NULL);
}

void cases_decide_exclusion(Result *result, bool with_expectations) {
    Map categories = categories_by_name(result);
    StrList exclude = {0};
    /* A category that was left out of the combined program has not been seen to pass in it. */
    bool combined = result->suite && (result->suite->combined || result->suite->indivisible);
    vec_each (name, &result->exclude) {
        const Category *category = map_get(&categories, *name);
        if (!with_expectations || !category || !category->confined || combined)
            strlist_add(&exclude, *name);
    }
    vec_each_pointer (category, &result->categories)
        if (!with_expectations && category->confined && category->status == CATEGORY_FAILED &&
            category->name)
            strlist_add(&exclude, category->name);
    strlist_sort(&exclude);
    strlist_free(&result->exclude);
    result->exclude = exclude;
    map_free(&categories, NULL);
}

static bool was_skipped(const CaseResult *test) {
    return test->status == CASE_SKIP;
}

void cases_mark_old_skips(Result *result, const Result *earlier) {
    Map skipped = cases_by_path(earlier, was_skipped);
    vec_each_pointer (test, &result->cases) {
        char *path = case_result_path(test);
        test->skipped_before = was_skipped(test) && map_get(&skipped, path);
        free(path);
    }
    map_free(&skipped, NULL);
}

/* What follows "FOLDER/" in the path, or NULL. */
static const char *name_below(const char *path, const char *folder) {
    return str_starts(path, folder) && path[strlen(folder)] == '/' ? path + strlen(folder) + 1
                                                                   : NULL;
}

/* All the category's cases, however they ended, sorted. */
static StrList names_in(const Result *result, const Category *category) {
    StrList names = {0};
    strlist_add_all(&names, &category->passed_cases);
    vec_each_pointer (test, &result->cases)
        if (str_equal(test->category, category->name) && test->name && !test->whole_program)
            strlist_add(&names, test->name);
    vec_each (path, &result->not_started)
        if (name_below(*path, category->name))
            strlist_add(&names, name_below(*path, category->name));
    strlist_sort(&names);
    return names;
}

/* The line of the test list that the case belongs to, or NULL. */
static const char *run_of(const Category *category, const char *name) {
    const char *longest = NULL;
    vec_each_pointer (run, &category->runs)
        if (name_below(name, run) && (!longest || strlen(run) > strlen(longest)))
            longest = run;
    return longest;
}

static const char *own_name(const Category *category, const char *name) {
    const char *run = run_of(category, name);
    return run ? name_below(name, run) : name;
}

static bool is_known_to_fail(const KnownCases *known, const Category *category, const char *name) {
    const KnownCase *entry = known_case_find(known, category->name, name);
    return entry && (entry->status != CASE_SKIP || entry->pinned);
}

static void add_filter(Result *result, const KnownCases *known, const Category *category,
                       const StrList *names, const char *run) {
    StrList skipped = {0}, rest = {0};
    vec_each (name, names)
        if (str_equal(run_of(category, *name), run))
            strlist_add(is_known_to_fail(known, category, *name) ? &skipped : &rest,
                        own_name(category, *name));
    if (skipped.count) {
        StrList words = framework_named(category->framework)->filter(&skipped, &rest);
        CaseFilter *filter = mem_alloc(1, sizeof *filter);
        *filter = (CaseFilter){str_dup(category->name), str_dup(category->framework), str_dup(run),
                               words.count ? strlist_command(&words) : NULL};
        strlist_free(&words);
        vec_push(&result->filters, filter);
    }
    strlist_free(&skipped);
    strlist_free(&rest);
}

void cases_write_filters(Result *result, const KnownCases *known) {
    vec_each_pointer (filter, &result->filters)
        struct_free(&CASE_FILTER_TYPE, filter);
    vec_free(&result->filters);
    vec_each_pointer (category, &result->categories) {
        if (!framework_named(category->framework) || !known_cases_concern(known, category->name))
            continue;
        StrList names = names_in(result, category);
        add_filter(result, known, category, &names, NULL);
        vec_each_pointer (run, &category->runs)
            add_filter(result, known, category, &names, run);
        strlist_free(&names);
    }
}

StrList cases_to_set_aside(const Result *result, const KnownCases *known) {
    Map failed = cases_by_path(result, case_result_failed);
    StrList aside = {0};
    vec_each_pointer (category, &result->categories) {
        StrList names = category->framework ? names_in(result, category) : (StrList){0};
        vec_each (name, &names) {
            char *path = case_path(category->name, *name);
            if (map_get(&failed, path) || is_known_to_fail(known, category, *name))
                strlist_add(&aside, own_name(category, *name));
            free(path);
        }
        strlist_free(&names);
    }
    map_free(&failed, NULL);
    strlist_sort(&aside);
    return aside;
}
