/* Each case of each result is counted towards every line that names it. A line goes when all that
 * it names was seen to pass, and a failure that no line foresees gets a line of its own. */
#include "bisect/exclude/edit_expectations.h"

#include "base/str.h"
#include "bisect/categories/case_summary.h"
#include "bisect/exclude/expectations.h"
#include "bisect/result/query.h"

typedef struct Listed Listed;

/* A line of the file, or one that is to be added, and what the results say of it. */
struct Listed {
    const char *line; /* NULL for a new one */
    const Entry *entry;
    KnownCase known;
    Listed *duplicate; /* the next line for the same case */
    bool passed;
    CaseStatus failure; /* the worst, or CASE_NOT_RUN */
    Reasons reasons;
    const char *doubt; /* why it may not be removed, or NULL */
};

typedef struct {
    const ResultSet *results;
    const ConfigurationResult *run; /* the one that is being counted */
    VEC(Listed *) all, with_wildcards;
    Map exact;
    StrList new_paths;
} Census;

static Listed *add_listed(Census *census, KnownCase known) {
    Listed *listed = mem_alloc(1, sizeof *listed);
    listed->known = known;
    vec_push(&census->all, listed);
    if (known.wildcards)
        vec_push(&census->with_wildcards, listed);
    else
        listed->duplicate = map_put(&census->exact, known.pattern, listed);
    return listed;
}

static void census_free(Census *census) {
    vec_each_pointer (listed, &census->all) {
        free(listed->known.pattern);
        reasons_free(&listed->reasons);
        free(listed);
    }
    vec_free(&census->all);
    vec_free(&census->with_wildcards);
    map_free(&census->exact, NULL);
    strlist_free(&census->new_paths);
}

typedef VEC(Listed *) Matches;

static void add_matches(const Census *census, const char *path, Matches *matches) {
    for (Listed *listed = map_get(&census->exact, path); listed; listed = listed->duplicate)
        vec_push(matches, listed);
    vec_each_pointer (listed, &census->with_wildcards)
        if (wildcard_matches(listed->known.pattern, path))
            vec_push(matches, listed);
}

/* `category` is NULL for a case that is a whole unit. */
static Matches lines_for(const Census *census, const char *category, const char *name) {
    Matches matches = {0};
    char *path = case_path(category, name);
    add_matches(census, path, &matches);
    if (category && census->run->result->categories.count == 1)
        add_matches(census, name, &matches);
    free(path);
    return matches;
}

static bool is_flaky(const Listed *listed) {
    return listed->known.status == CASE_FLAKE ||
           (listed->entry &&
            (listed->entry->flaky || strcasestr(str_or(strstr(listed->line, " #"), ""), "flaky")));
}

/* `doubt` says why the case was not seen to pass, or is NULL if it was. */
static void count_case(Census *census, const char *category, const char *name, const char *doubt) {
    Matches matches = lines_for(census, category, name);
    vec_each_pointer (listed, &matches) {
        const char *own = doubt;
        if (!own && is_flaky(listed))
            own = doubt_about_luck(census->results, census->run->result, str_or(category, name),
                                   category ? name : NULL);
        listed->passed |= !doubt;
        listed->doubt = str_or(own, listed->doubt);
    }
    vec_free(&matches);
}

static void add_failure(const Census *census, Listed *listed, const CaseResult *test) {
    /* Only Flake foresees a pass as well as a failure, so it wins over the others. */
    if (listed->failure != CASE_FLAKE &&
        (test->status == CASE_FLAKE || test->status > listed->failure))
        listed->failure = test->status;
    if (listed->known.wildcards)
        return;
    Reason reason = reason_of_case(test);
    reason.configuration = str_dup(census->run->configuration);
    vec_push(&listed->reasons, reason);
}

static void count_failure(Census *census, const CaseResult *test) {
    Matches matches = lines_for(census, test->whole_unit ? NULL : test->category, test->name);
    bool foreseen = false;
    vec_each_pointer (listed, &matches) {
        add_failure(census, listed, test);
        foreseen |= !listed->known.wildcards || known_case_allows(&listed->known, test->status);
    }
    vec_free(&matches);
    if (foreseen)
        return;
    Listed *added = add_listed(census, (KnownCase){.pattern = case_result_path(test)});
    add_failure(census, added, test);
    strlist_add(&census->new_paths, added->known.pattern);
}

/* Whether each of its cases is in the result, with no other failure to hide them. */
static bool ran_case_by_case(const Result *result, const Category *category) {
    return result->ran == FLAG_TRUE &&
           (category->status == CATEGORY_PASSED || category->status == CATEGORY_CONFLICTS ||
            category->status == CATEGORY_SKIPPED ||
            (category->status == CATEGORY_FAILED && category->confined));
}

static void count_category(Census *census, const Category *category) {
    const Result *result = census->run->result;
    bool complete = ran_case_by_case(result, category);
    if (units_are_cases(result)) {
        if (!complete || category->status == CATEGORY_PASSED)
            count_case(census, NULL, category->name, complete && !category->flaky ? NULL : "");
        return;
    }
    vec_each (name, &category->passed_cases)
        count_case(census, category->name, *name, NULL);
    if (!complete)
        vec_each_pointer (listed, &census->all)
            if (result->categories.count == 1 ||
                known_case_concerns(&listed->known, category->name))
                listed->doubt = str_or(listed->doubt, "");
}

static void count_result(Census *census) {
    const Result *result = census->run->result;
    Map categories = categories_by_name(result);
    vec_each_pointer (category, &result->categories)
        if (category->name)
            count_category(census, category);
    vec_each_pointer (test, &result->cases) {
        const Category *category = map_get(&categories, str_or(test->category, ""));
        const char *folder = test->whole_unit ? NULL : test->category;
        if (!category || !test->name || !ran_case_by_case(result, category))
            continue;
        if (case_result_failed(test))
            count_failure(census, test);
        else if (test->status == CASE_SKIP)
            count_case(census, folder, test->name, test->expected ? "" : "it was skipped");
        else
            count_case(census, folder, test->name, "it failed once in this run");
    }
    map_free(&categories, NULL);
}

/* Adds the reasons of the configurations that this run says nothing of. Returns whether it did. */
static bool keep_other_reasons(const ResultSet *results, Listed *listed) {
    size_t before = listed->reasons.count;
    vec_each (reason, &listed->entry->reasons)
        if (!results->whole_matrix && !result_set_covers(results, reason))
            vec_push(&listed->reasons, reason_copy(reason));
    return listed->reasons.count > before;
}

/* A person's line keeps its wildcard and any comment after its status. */
static void plan_failing_line(Plan *plan, const Listed *listed, bool fails_elsewhere) {
    CaseStatus old = listed->known.status;
    bool holds = listed->known.wildcards || old == CASE_FLAKE || old == listed->failure ||
                 ((fails_elsewhere || is_flaky(listed)) &&
                  known_case_allows(&listed->known, listed->failure));
    char *line = holds ? NULL : expectation_line(listed->known.pattern, listed->failure);
    const char *comment = strstr(listed->line + strlen(listed->known.pattern), " #");
    if (line && comment)
        str_set(&line, str_format("%s%s", line, comment));
    bool ours = listed->entry->reasons.count && !listed->known.wildcards;
    plan_change(plan, listed->line, ours ? &listed->reasons : NULL, line);
    free(line);
}

static void plan_line(Plan *plan, const ResultSet *results, Listed *listed) {
    bool fails_elsewhere = keep_other_reasons(results, listed);
    if (listed->known.pinned)
        strlist_add(&plan->edit->pinned, listed->line);
    else if (listed->failure)
        plan_failing_line(plan, listed, fails_elsewhere);
    else if (fails_elsewhere)
        plan_not_tried(plan, listed->line, "it failed under another configuration");
    else if (listed->doubt || !listed->passed)
        plan_not_tried(plan, listed->line, str_or(listed->doubt, "the run had no such case"));
    else
        plan_remove(plan, listed->line);
}

static bool plan_new_lines(Plan *plan, Census *census, Error *error) {
    strlist_sort(&census->new_paths);
    vec_each (path, &census->new_paths) {
        const Listed *listed = map_get(&census->exact, *path);
        char *line = expectation_line(*path, listed->failure);
        if (!line)
            return fail_input(error, "'%s' fails, but no line of %s can name it; rename it", *path,
                              plan->path);
        plan_add(plan, line, &listed->reasons);
        free(line);
    }
    return true;
}

bool edit_expectations(const ExcludeList *list, const ExcludeList *earlier,
                       const ResultSet *results, const char *path, Edit *edit, Error *error) {
    *edit = (Edit){0};
    if (!expectations_check(list, path, error))
        return false;
    Plan plan = {path, entries_of(list), entries_of(earlier ? earlier : list), .edit = edit};
    Census census = {.results = results};
    vec_each (line, &plan.entries.names) {
        KnownCase known;
        const Entry *entry = entries_find(&plan.entries, *line);
        if (!expectation_parse(*line, entry, &known))
            continue;
        Listed *listed = add_listed(&census, known);
        listed->line = *line;
        listed->entry = entry;
    }
    vec_each (run, &results->configurations) {
        census.run = run;
        count_result(&census);
    }
    vec_each_pointer (listed, &census.all)
        if (listed->line)
            plan_line(&plan, results, listed);
    bool made = plan_new_lines(&plan, &census, error);
    census_free(&census);
    edit->list = plan_apply(&plan, list);
    edit_end_if_changed(edit, list);
    return made;
}
