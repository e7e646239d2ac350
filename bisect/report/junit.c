/* JUnit XML: a test suite for each configuration, with a test case for each category. A finding
 * that belongs to no category is a test case of its own, so that nothing wrong ever looks green. */
#include "base/str.h"
#include "bisect/report/escape.h"
#include "bisect/report/formats.h"
#include "bisect/report/outline.h"

typedef enum { CASE_PASSED, CASE_FAILURE, CASE_ERROR, CASE_SKIPPED, CASE_KINDS } CaseKind;

typedef struct {
    const char *name;
    double seconds;
    CaseKind kind;
    const char *type, *message, *body;
} TestCase;

typedef struct {
    const Result *result;
    const char *name;
    Text cases;
    size_t counts[CASE_KINDS];
} TestSuite;

static void add_case(TestSuite *suite, const TestCase *test) {
    static const char *const ELEMENTS[] = {
        [CASE_FAILURE] = "failure", [CASE_ERROR] = "error", [CASE_SKIPPED] = "skipped"};
    Text *out = &suite->cases;
    suite->counts[test->kind]++;
    markup_printf(out, "    <testcase classname=\"%s\" name=\"%s\"", suite->name, test->name);
    text_printf(out, " time=\"%.3f\"%s>\n", test->seconds, test->kind == CASE_PASSED ? "/" : "");
    if (test->kind == CASE_PASSED)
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
                     .kind = CASE_FAILURE,
                     .message = CATEGORY_STATUS_NAMES[status]};
    const FindingRefs *own = map_get(findings, test.name);
    if (own) {
        add_failed_case(suite, test, own);
        return;
    }
    if (status == CATEGORY_PASSED)
        test.kind = CASE_PASSED;
    else if (status != CATEGORY_FAILED && status != CATEGORY_CONFLICTS)
        test.kind = CASE_SKIPPED;
    add_case(suite, &test);
}

static void add_lone_finding(TestSuite *suite, const Finding *finding, size_t number) {
    char *names = finding_categories(finding, suite->result);
    char *name = str_format("%zu. %s%s%s", number, str_or(finding->class, "unknown"),
                            *names ? " in " : "", names);
    bool blameless = !*names && isolates_categories(suite->result);
    add_failed_case(suite, (TestCase){name, .kind = blameless ? CASE_ERROR : CASE_FAILURE},
                    &(FindingRefs){&finding, .count = 1});
    free(name);
    free(names);
}

static void add_findings(TestSuite *suite) {
    const Result *listed = searches_history(suite->result) ? &(Result){0} : suite->result;
    Map findings = findings_by_category(listed), categories = categories_by_name(listed);
    vec_each_pointer (category, &listed->categories)
        add_category(suite, category, &findings);
    size_t number = 0;
    vec_each_pointer (finding, &suite->result->findings) {
        const char *name = finding->categories.count ? finding->categories.items[0] : NULL;
        number++;
        if (!name || !map_get(&categories, name))
            add_lone_finding(suite, finding, number);
    }
    findings_by_category_free(&findings);
    map_free(&categories, NULL);
}

static void add_file(TestSuite *suite, const FileUpdate *file) {
    const char *path = str_or(file->path, "?");
    bool stale = file->changed == FLAG_TRUE && file->written != FLAG_TRUE;
    if (stale)
        add_case(suite, &(TestCase){path, .kind = CASE_FAILURE, .message = "it is out of date",
                                    .body = file->diff});
    vec_each_pointer (problem, &file->problems) {
        char *place = str_format("%s:%zu", path, problem->line);
        add_case(suite, &(TestCase){place, .kind = CASE_FAILURE,
                                    .message = str_or(problem->message, ""), .body = problem->fix});
        free(place);
    }
}

static size_t count_cases(const TestSuite *suite) {
    size_t count = 0;
    for (size_t kind = 0; kind < CASE_KINDS; kind++)
        count += suite->counts[kind];
    return count;
}

static void put_counts(Text *out, const TestSuite *suite) {
    text_printf(out,
                " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
                count_cases(suite), suite->counts[CASE_FAILURE], suite->counts[CASE_ERROR],
                suite->counts[CASE_SKIPPED], suite->result->seconds);
}

/* The exclude files belong to the whole run, so only one suite shows them. */
static void add_suite(TestSuite *whole, const Result *result, bool with_files) {
    TestSuite suite = {result, .name = str_or(result->configuration, "ctsbisect")};
    add_findings(&suite);
    if (with_files)
        vec_each_pointer (file, &whole->result->files)
            add_file(&suite, file);
    const char *command = str_or(result->command, "categories");
    if (result->status == RESULT_INCONCLUSIVE && !suite.counts[CASE_ERROR])
        add_case(&suite, &(TestCase){command, .kind = CASE_ERROR, .type = "inconclusive",
                                     .message = str_or(result->reason, "inconclusive")});
    if (!count_cases(&suite)) /* CI servers take an empty report for a broken one */
        add_case(&suite, &(TestCase){.name = command});
    char *text = format_plain(result, false);
    markup_printf(&whole->cases, "  <testsuite name=\"%s\"", suite.name);
    put_counts(&whole->cases, &suite);
    text_add(&whole->cases, text_view(&suite.cases));
    markup_printf(&whole->cases, "    <system-out>%s</system-out>\n  </testsuite>\n", text);
    for (size_t kind = 0; kind < CASE_KINDS; kind++)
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
    text_printf(&out, "%s</testsuites>\n", text_view(&whole.cases));
    text_free(&whole.cases);
    return text_take(&out);
}
