/* The test cases that did not pass, and those that pass although the expectations list them. */
#include "base/str.h"
#include "base/text.h"
#include "bisect/report/outline.h"

static char *describe_case(const CaseResult *test) {
    char *path = case_result_path(test);
    if (test->configuration)
        str_set(&path, str_format("%s on %s", path, test->configuration));
    return path;
}

static StrList cases_that(const Result *result, bool (*fits)(const CaseResult *)) {
    StrList paths = {0};
    vec_each_pointer (test, &result->cases)
        if (fits(test))
            strlist_take(&paths, describe_case(test));
    return paths;
}

static bool is_new_failure(const CaseResult *test) {
    return case_result_failed(test) && !test->expected;
}

static bool is_known_failure(const CaseResult *test) {
    return case_result_failed(test) && test->expected;
}

static bool is_new_skip(const CaseResult *test) {
    return test->status == CASE_SKIP && !test->expected && (!test->skipped_before || test->listed);
}

static bool was_disturbed(const CaseResult *test) {
    return test->only_beside_others;
}

static char *describe_status(const CaseResult *test) {
    Text status = {0};
    text_add(&status, str_or(CASE_STATUS_NAMES[test->status], "?"));
    if (test->listed)
        text_printf(&status, ", listed as %s", CASE_STATUS_NAMES[test->listed]);
    if (test->victims.count)
        text_printf(&status, ", spoils %s", counted(test->victims.count, "other").text);
    return text_take(&status);
}

static void add_new_failures(Document *document, const Result *result, const Detail *detail) {
    Section *section = NULL;
    size_t count = 0;
    vec_each_pointer (test, &result->cases) {
        /* A unit that is one case is in the exclude list already. */
        if (!is_new_failure(test) || (test->whole_unit && !is_gate(result)) ||
            count++ >= detail->rows)
            continue;
        if (!section) {
            section = document_add(document, TONE_BAD, "%s",
                                   is_gate(result) ? "Cases that are not known to fail"
                                                   : "Cases that fail");
            strlist_add_words(&section_add(section, BLOCK_COLUMNS, NULL)->items, "case", "how",
                              "key line", NULL);
        }
        StrList *cells = &section_add(section, BLOCK_ROW, NULL)->items;
        strlist_take(cells, describe_case(test));
        strlist_take(cells, describe_status(test));
        strlist_add(cells, str_or(test->message, ""));
        section_clip(section, detail->longest);
    }
    if (count > detail->rows)
        section_say(section, BLOCK_PROSE, NULL,
                    "And %zu more, which the JSON and JUnit reports have.", count - detail->rows);
}

/* Frees `paths`. */
static void add_list(Document *document, Tone tone, const char *title, StrList paths, size_t most) {
    if (!paths.count)
        return;
    Section *section = document_add(document, tone, "%s", title);
    section->aside = str_format("%zu", paths.count);
    section_take_list(section, BLOCK_LITERALS, NULL, &paths, most);
}

void outline_case_news(Document *document, const Result *result, const Detail *detail) {
    add_new_failures(document, result, detail);
    add_list(document, TONE_DOUBT, "Cases that failed only beside other jobs, and passed alone",
             cases_that(result, was_disturbed), detail->rows);
    if (!is_gate(result))
        return;
    StrList passing = {0};
    strlist_add_all(&passing, &result->passing_again);
    add_list(document, TONE_GOOD, "Listed cases that pass", passing, detail->rows);
    add_list(document, TONE_DOUBT, "Cases that are now skipped", cases_that(result, is_new_skip),
             detail->rows);
}

static void add_filters(Document *document, const Result *result) {
    if (!result->filters.count)
        return;
    Section *section = document_add(document, TONE_PLAIN, "Arguments that skip the listed cases");
    section->aside = str_dup(result->configuration);
    vec_each_pointer (filter, &result->filters) {
        section_say(section, BLOCK_LITERALS, NULL, "%s%s%s (%s)", str_or(filter->category, "?"),
                    filter->run ? " " : "", str_or(filter->run, ""),
                    str_or(filter->framework, "?"));
        if (filter->arguments)
            section_say(section, BLOCK_CODE, "sh", "%s", filter->arguments);
        else
            section_say(section, BLOCK_PROSE, NULL, "No case is left to run.");
    }
}

void outline_known_cases(Document *document, const Result *result, const Detail *detail) {
    StrList known = cases_that(result, is_known_failure);
    if (known.count || result->not_started.count) {
        Section *section = document_add(document, TONE_PLAIN, "Known cases");
        section_list(section, BLOCK_LITERALS, "still fail", &known, detail->items);
        section_list(section, BLOCK_LITERALS, "not started", &result->not_started, detail->items);
    }
    strlist_free(&known);
    ResultRefs parts = is_gate(result) ? (ResultRefs){0} : configurations_of(result);
    vec_each_pointer (part, &parts)
        add_filters(document, part);
    vec_free(&parts);
}
