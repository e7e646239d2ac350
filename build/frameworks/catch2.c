#include "build/frameworks/catch2.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/str.h"

enum { NOTHING_MATCHED = 2, ALL_SKIPPED = 4, LINE_BYTES = 1 << 13 };

bool catch2_is_program(const char *path) {
    return file_mentions(path, "--allow-running-no-tests") ||
           file_mentions(path, "libCatch2.so.3") || file_mentions(path, "libCatch2d.so.3");
}

bool catch2_ran_nothing(const JobResult *result, const char *log) {
    bool possible = result->end == JOB_EXITED &&
                    (result->code == NOTHING_MATCHED || result->code == ALL_SKIPPED);
    FILE *file = possible ? fopen(log, "re") : NULL;
    if (!file)
        return false;
    bool nothing = false, mistyped = false;
    for (char line[LINE_BYTES]; fgets(line, sizeof line, file);) {
        /* A filter that matches nothing is the user's slip, and must not pass for a pass. */
        mistyped |= str_starts(line, "No test cases matched");
        if (str_starts(line, "No tests ran"))
            nothing = result->code == NOTHING_MATCHED;
        else if (str_starts(line, "test cases:"))
            nothing =
                result->code == ALL_SKIPPED && strstr(line, "skipped") && !strstr(line, "failed");
    }
    fclose(file);
    return nothing && !mistyped;
}

void catch2_add_report_arguments(StrList *words, const char *report) {
    bool has_reporter = false;
    vec_each (word, words)
        has_reporter |= str_equal(*word, "-r") || str_starts(*word, "--reporter");
    if (!has_reporter)
        strlist_add_words(words, "--reporter", "console", NULL);
    strlist_add(words, "--reporter");
    strlist_take(words, str_format("xml::out=%s", report));
}

static char *xml_text(const char *start, const char *ends) {
    static const char *const ENTITIES[][2] = {
        {"&quot;", "\""}, {"&lt;", "<"}, {"&gt;", ">"}, {"&amp;", "&"}};
    char *value = str_slice(start, strcspn(start, ends));
    for (size_t i = 0; i < COUNT_OF(ENTITIES); i++)
        str_set(&value, str_replace(value, ENTITIES[i][0], ENTITIES[i][1]));
    return value;
}

/* The report is cut off, so no XML parser would take it. Catch2 starts each element on a line. */
char *catch2_last_case(const char *report) {
    static const char OPENING[] = "<TestCase name=\"";
    FILE *file = fopen(report, "re");
    char *name = NULL;
    for (char line[LINE_BYTES]; file && fgets(line, sizeof line, file);) {
        const char *element = line + strspn(line, " ");
        if (str_starts(element, "<FatalErrorCondition"))
            break;
        if (str_starts(element, OPENING))
            str_set(&name, xml_text(element + strlen(OPENING), "\""));
        else if (str_starts(element, "</TestCase>"))
            str_set(&name, NULL);
    }
    if (file)
        fclose(file);
    return name;
}

void catch2_add_fixed_order(StrList *words, const StrList *given) {
    vec_each (word, given)
        if (str_starts(*word, "--order"))
            return;
    strlist_add_words(words, "--order", "decl", NULL);
}

static StrList read_listing(const char *listing, bool excused) {
    static const char NAME[] = "<Name>";
    FILE *file = fopen(listing, "re");
    StrList cases = {0};
    Map seen = {0}; /* a filter cannot tell cases of one name apart */
    char *name = NULL;
    for (char line[LINE_BYTES]; file && fgets(line, sizeof line, file);) {
        const char *element = line + strspn(line, " ");
        if (str_starts(element, NAME))
            str_set(&name, xml_text(element + strlen(NAME), "<"));
        bool may_fail = strcasestr(element, "[!mayfail]") || strcasestr(element, "[!shouldfail]");
        if (name && str_starts(element, "<Tags") && (may_fail || !excused) &&
            !map_put(&seen, name, &seen))
            strlist_add(&cases, name);
    }
    if (file)
        fclose(file);
    free(name);
    map_free(&seen, NULL);
    return cases;
}

StrList catch2_list_cases(Task *task, JobSpec job, bool excused) {
    char *listing = job_scratch_file(task);
    StrList words = {0};
    strlist_add_all(&words, job.words);
    catch2_add_fixed_order(&words, job.words);
    strlist_add(&words, "--list-tests");
    catch2_add_report_arguments(&words, listing);
    job.words = &words;
    job_run(task, &job);
    StrList cases = read_listing(listing, excused);
    unlink(listing);
    strlist_free(&words);
    free(listing);
    return cases;
}

/* A star at either end is a wildcard that cannot be escaped, but a second one beside it is literal.
 */
static void add_quoted(Text *spec, const char *name) {
    const char *closing = str_ends(name, "*") ? "*\"" : "\"";
    text_add(spec, *name == '*' ? "\"*" : "\"");
    for (; *name; name++) {
        if (strchr("\\,\"", *name))
            text_add_char(spec, '\\');
        text_add_char(spec, *name);
    }
    text_add(spec, closing);
}

/* An argument each, since one argument could outgrow what Linux takes. */
StrList catch2_selecting(const StrList *cases) {
    StrList words = {0};
    vec_each (name, cases) {
        Text spec = {0};
        text_add(&spec, words.count ? "," : "");
        add_quoted(&spec, *name);
        strlist_take(&words, text_take(&spec));
    }
    return words;
}

char *catch2_skipping(const StrList *cases) {
    Text spec = {0};
    vec_each (name, cases) {
        text_add(&spec, spec.length ? " ~" : "~");
        add_quoted(&spec, *name);
    }
    return text_take(&spec);
}
