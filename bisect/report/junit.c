/* JUnit XML, by Jenkins's junit-10.xsd: a test suite for each configuration, with a test case for
 * each case that ran, and one for each category whose cases do not tell all. A finding that belongs
 * to no category is a test case of its own, so that nothing wrong ever looks green. */
#include "base/str.h"
#include "bisect/report/escape.h"
#include "bisect/report/formats.h"
#include "bisect/report/outline.h"

typedef enum { JUNIT_PASSED, JUNIT_FAILURE, JUNIT_ERROR, JUNIT_SKIPPED, JUNIT_KINDS } JunitKind;

typedef struct {
    const char *name;
    double seconds;
    JunitKind kind;
    const char *type, *message, *body;
    const char *category; /* of a case; NULL for a category itself */
} TestCase;

typedef struct {
    const Result *result;
    const char *name;
    Text cases;
    size_t counts[JUNIT_KINDS];
} TestSuite;

static void add_case(TestSuite *suite, const TestCase *test) {
    static const char *const ELEMENTS[] = {
        [JUNIT_FAILURE] = "failure", [JUNIT_ERROR] = "error", [JUNIT_SKIPPED] = "skipped"};
    Text *out = &suite->cases;
    suite->counts[test->kind]++;
    markup_printf(out, "    <testcase classname=\"%s%s%s\" name=\"%s\"", suite->name,
                  test->category ? "." : "", str_or(test->category, ""), test->name);
    text_printf(out, " time=\"%.3f\"%s>\n", test->seconds, test->kind == JUNIT_PASSED ? "/" : "");
    if (test->kind == JUNIT_PASSED)
        return;
    markup_printf(out, "      <%s message=\"%s\"", ELEMENTS[test->kind], test->message);
    if (test->type)
        markup_printf(out, " type=\"%s\"", test->type);
    markup_printf(out, ">%s</%s>\n    </testcase>\n", test->body ? test->body : "",
                  ELEMENTS[test->kind]);
}

static void add_failed_case(TestSuite *suite, TestCase test, const FindingRefs *findings) {
    static const Detail DETAIL = {
        .causes = SIZE_MAX, .items = 10, .longest = 4000, .excerpts = true};
    Text body = {0};
    for (size_t i = 0; i < findings->count && i < DETAIL.items; i++) {
        Document document = {0};
        Cause cause = {.findings = {findings->items + i, .count = 1}};
        outline_cause(&document, suite->result, &cause, &DETAIL);
        char *told = format_plain_body(document.items);
        text_printf(&body, "%s%s", i ? "\n" : "", told);
        free(told);
        document_free(&document);
    }
    test.type = str_or(findings->items[0]->class, "unknown");
    test.message = str_or(findings->items[0]->message, "");
    test.body = text_view(&body);
    add_case(suite, &test);
    text_free(&body);
}

static void add_category(TestSuite *suite, const Category *category, const Map *findings) {
    CategoryStatus status = category->status ? category->status : CATEGORY_UNTRIED;
    TestCase test = {.name = str_or(category->name, "?"),
                     .seconds = category->build_seconds + category->test_seconds,
                     .kind = JUNIT_FAILURE,
                     .message = CATEGORY_STATUS_NAMES[status]};
    const FindingRefs *own = map_get(findings, test.name);
    if (own) {
        add_failed_case(suite, test, own);
        return;
    }
    if (status == CATEGORY_PASSED)
        test.kind = JUNIT_PASSED;
    else if (status != CATEGORY_FAILED && status != CATEGORY_CONFLICTS)
        test.kind = JUNIT_SKIPPED;
    add_case(suite, &test);
}

/* In an order that is damaged, the first case is the one at fault. */
static FindingRefs findings_of_case(const Map *findings, const CaseResult *test) {
    const FindingRefs *all = map_get(findings, str_or(test->category, ""));
    FindingRefs own = {0};
    for (size_t i = 0; all && i < all->count; i++) {
        const StrList *names = &all->items[i]->cases;
        char *ending = str_format("/%s", names->count ? names->items[0] : "");
        if (names->count && (str_equal(test->name, ending + 1) || str_ends(test->name, ending)))
            vec_push(&own, all->items[i]);
        free(ending);
    }
    return own;
}

/* A gate is green for a known failure, so that must not fail the report either. */
static void add_case_result(TestSuite *suite, const CaseResult *result, const Map *findings) {
    TestCase test = {result->name, .kind = JUNIT_FAILURE, .type = result->class,
                     .message = str_or(result->message, ""), .category = result->category};
    char *known = str_format("known to fail: %s", test.message);
    FindingRefs own = {0};
    if (result->status == CASE_SKIP) {
        test.kind = JUNIT_SKIPPED;
    } else if (!case_result_failed(result)) {
        test.kind = JUNIT_PASSED;
    } else if (result->expected && is_gate(suite->result)) {
        test.kind = JUNIT_SKIPPED;
        test.message = known;
    } else {
        own = findings_of_case(findings, result);
    }
    if (own.count)
        add_failed_case(suite, test, &own);
    else
        add_case(suite, &test);
    vec_free(&own);
    free(known);
}

static void add_cases(TestSuite *suite, const Result *result, const Map *findings) {
    vec_each_pointer (test, &result->cases)
        if (test->name && !test->whole_unit)
            add_case_result(suite, test, findings);
    vec_each_pointer (category, &result->categories)
        vec_each_pointer (name, &category->passed_cases)
            add_case(suite, &(TestCase){name, .category = category->name});
    vec_each_pointer (path, &result->not_started)
        if (!suite_kind_is(result, "lit"))
            add_case(suite, &(TestCase){path, .kind = JUNIT_SKIPPED,
                                        .message = "listed, and not started"});
}

static bool cases_tell_all(const Category *category) {
    return category->framework && (category->confined || (category->status == CATEGORY_PASSED &&
                                                          category->passed_cases.count));
}

static void add_lone_finding(TestSuite *suite, const Finding *finding, size_t number) {
    char *names = finding_categories(finding, suite->result);
    char *name = str_format("%zu. %s%s%s", number, str_or(finding->class, "unknown"),
                            *names ? " in " : "", names);
    bool blameless = !*names && isolates_categories(suite->result);
    add_failed_case(suite, (TestCase){name, .kind = blameless ? JUNIT_ERROR : JUNIT_FAILURE},
                    &(FindingRefs){&finding, .count = 1});
    free(name);
    free(names);
}

static void add_findings(TestSuite *suite) {
    const Result *listed = searches_history(suite->result) ? &(Result){0} : suite->result;
    Map findings = findings_by_category(listed), categories = categories_by_name(listed);
    add_cases(suite, listed, &findings);
    vec_each_pointer (category, &listed->categories)
        if (!cases_tell_all(category))
            add_category(suite, category, &findings);
    size_t number = 0;
    vec_each_pointer (finding, &suite->result->findings) {
        const char *name = finding->categories.count ? finding->categories.items[0] : NULL;
        number++;
        const Category *category = name ? map_get(&categories, name) : NULL;
        if (!category || (finding->categories.count > 1 && cases_tell_all(category)))
            add_lone_finding(suite, finding, number);
    }
    findings_by_category_free(&findings);
    map_free(&categories, NULL);
}

static void add_file(TestSuite *suite, const FileUpdate *file) {
    const char *path = str_or(file->path, "?");
    bool stale = file->changed == FLAG_TRUE && file->written != FLAG_TRUE;
    if (stale)
        add_case(suite, &(TestCase){path, .kind = JUNIT_FAILURE, .message = "it is out of date",
                                    .body = file->diff});
    vec_each_pointer (problem, &file->problems) {
        char *place = str_format("%s:%zu", path, problem->line);
        add_case(suite, &(TestCase){place, .kind = JUNIT_FAILURE,
                                    .message = str_or(problem->message, ""), .body = problem->fix});
        free(place);
    }
}

static size_t count_cases(const TestSuite *suite) {
    size_t count = 0;
    for (size_t kind = 0; kind < JUNIT_KINDS; kind++)
        count += suite->counts[kind];
    return count;
}

static void put_counts(Text *out, const TestSuite *suite) {
    text_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
                count_cases(suite), suite->counts[JUNIT_FAILURE], suite->counts[JUNIT_ERROR],
                suite->result->seconds);
}

static void put_properties(Text *out, const Result *result) {
    const Environment *environment = result->environment ? result->environment : &(Environment){0};
    char *only = result->only.count ? strlist_join(&result->only, ",") : NULL;
    const char *const properties[][2] = {{"compiler", environment->compiler},
                                         {"driver", environment->driver},
                                         {"device", environment->device},
                                         {"suite", environment->commit},
                                         {"only", only}};
    text_add(out, "    <properties>\n");
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        if (properties[i][1])
            markup_printf(out, "      <property name=\"%s\" value=\"%s\"/>\n", properties[i][0],
                          properties[i][1]);
    text_add(out, "    </properties>\n");
    free(only);
}

/* The exclude files belong to the whole run, so only one suite shows them. */
static void add_suite(TestSuite *whole, const Result *result, bool with_files) {
    TestSuite suite = {result, .name = str_or(result->configuration, "ctsbisect")};
    add_findings(&suite);
    if (with_files)
        vec_each_pointer (file, &whole->result->files)
            add_file(&suite, file);
    const char *command = str_or(result->command, "categories");
    if (result->status == RESULT_INCONCLUSIVE && !suite.counts[JUNIT_ERROR])
        add_case(&suite, &(TestCase){command, .kind = JUNIT_ERROR, .type = "inconclusive",
                                     .message = str_or(result->reason, "inconclusive")});
    if (!count_cases(&suite)) /* CI servers take an empty report for a broken one */
        add_case(&suite, &(TestCase){.name = command});
    char *text = format_plain(result, false);
    markup_printf(&whole->cases, "  <testsuite name=\"%s\"", suite.name);
    put_counts(&whole->cases, &suite);
    text_printf(&whole->cases, " skipped=\"%zu\">\n", suite.counts[JUNIT_SKIPPED]);
    put_properties(&whole->cases, result);
    text_add(&whole->cases, text_view(&suite.cases));
    markup_printf(&whole->cases, "    <system-out>%s</system-out>\n  </testsuite>\n", text);
    for (size_t kind = 0; kind < JUNIT_KINDS; kind++)
        whole->counts[kind] += suite.counts[kind];
    free(text);
    text_free(&suite.cases);
}

char *format_junit(const Result *result) {
    TestSuite whole = {.result = result};
    ResultRefs parts = configurations_of(result);
    vec_each (part, &parts)
        add_suite(&whole, *part, part == parts.items);
    vec_free(&parts);
    Text out = {0};
    text_add(&out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ctsbisect\"");
    put_counts(&out, &whole);
    text_printf(&out, ">\n%s</testsuites>\n", text_view(&whole.cases));
    text_free(&whole.cases);
    return text_take(&out);
}
