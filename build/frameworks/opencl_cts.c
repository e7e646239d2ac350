/* The harness of the OpenCL-CTS. It prints "NAME..." as a sub-test starts, which shows where a
 * program died, and writes the outcomes as JSON at its end. The JSON has the last word, because a
 * sub-test can still fail after it has printed that it passed. */
#include "base/file.h"
#include "base/json.h"
#include "base/str.h"
#include "build/frameworks/framework.h"

#define REPORT_VARIABLE "CL_CONFORMANCE_RESULTS_FILENAME"

typedef struct {
    Map names;
    CaseStatus said; /* of the running sub-test, so far */
    Text report;
} Reading;

static bool recognises(const char *program) {
    return file_mentions(program, REPORT_VARIABLE);
}

/* Names are indented by a tab. Older versions print a usage first, which is indented too. */
static StrList list_with(const Query *query, const TestCommand *command, const char *option) {
    TestCommand asking = test_command_copy(command);
    test_command_remove(&asking, asking.first_argument, SIZE_MAX);
    strlist_add(&asking.words, option);
    char *output = query_output(query, &asking), *cursor = output;
    StrList names = {0};
    for (char *line; (line = str_next_line(&cursor));) {
        if (str_equal(line, "Test names:"))
            strlist_free(&names);
        else if (*line == '\t' && line[1] && !strpbrk(line + 1, " \t"))
            strlist_add(&names, line + 1);
    }
    free(output);
    test_command_free(&asking);
    return names;
}

/* An argument selects the sub-test of its name. One with a star selects by what precedes its last
 * character. */
static bool selects(const char *word, const char *name) {
    return strchr(word, '*') ? strncmp(word, name, strlen(word) - 1) == 0 : str_equal(word, name);
}

static bool is_selector(const char *word, const StrList *names) {
    vec_each (name, names)
        if (selects(word, *name))
            return true;
    return str_equal(word, "all");
}

static bool is_selected(const TestCommand *command, const char *name) {
    for (size_t i = command->first_argument; i < command->words.count; i++)
        if (selects(command->words.items[i], name) || str_equal(command->words.items[i], "all"))
            return true;
    return false;
}

static void list(const Query *query, const TestCommand *command, CaseListing *listing) {
    bool newer = file_mentions(command->words.items[command->first_argument - 1], "--list");
    StrList names = list_with(query, command, newer ? "--list" : "-list");
    vec_each (name, &names)
        strlist_add_once(is_selected(command, *name) ? &listing->cases : &listing->others, *name);
    if (!listing->cases.count) {
        strlist_add_all(&listing->cases, &listing->others);
        strlist_free(&listing->others);
    }
    strlist_free(&names);
}

/* The names go first, because the harness looks for the device and the seed at the end. */
static bool select_cases(TestCommand *command, const CaseListing *listing, const StrList *cases,
                         const char *file, Error *error) {
    (void)file, (void)error;
    StrList rest = {0};
    for (size_t i = command->first_argument; i < command->words.count; i++)
        if (!is_selector(command->words.items[i], &listing->cases))
            strlist_add(&rest, command->words.items[i]);
    test_command_remove(command, command->first_argument, SIZE_MAX);
    strlist_add_all(&command->words, cases);
    strlist_add_all(&command->words, &rest);
    strlist_free(&rest);
    return true;
}

/* The harness cannot skip a sub-test, so the filter names all the others. */
static StrList filter(const StrList *skipped, const StrList *rest) {
    (void)skipped;
    StrList words = {0};
    strlist_add_all(&words, rest);
    return words;
}

static void add_report(TestCommand *command, const char *report) {
    strlist_take(&command->env, str_format(REPORT_VARIABLE "=%s", report));
}

static void release(void *own) {
    Reading *reading = own;
    map_free(&reading->names, NULL);
    text_free(&reading->report);
    free(reading);
}

static Reading *reading_of(CaseReader *reader) {
    if (!reader->own) {
        Reading *reading = reader->own = mem_alloc(1, sizeof *reading);
        reader->release = release;
        vec_each (name, reader->names)
            map_put(&reading->names, *name, reading);
    }
    return reader->own;
}

static CaseStatus status_said(const char *line, const char *name) {
    const char *named = strstr(line, name);
    const char *rest = named ? named + strlen(name) : "";
    if (str_equal(rest, " FAILED") || str_starts(line, "clFinish failed: "))
        return CASE_FAIL;
    if (str_equal(rest, " passed"))
        return CASE_PASS;
    bool skipped = str_starts(rest, " skipped (") || str_starts(rest, " test not supported") ||
                   str_starts(rest, " tests is not supported") ||
                   str_starts(rest, " test currently not implemented");
    return skipped ? CASE_SKIP : CASE_NOT_RUN;
}

/* A sub-test that ends without a word could not create its context. */
static void end_sub_test(CaseReader *reader, Reading *reading) {
    case_reader_end(reader, reading->said == CASE_NOT_RUN ? CASE_FAIL : reading->said);
    reading->said = CASE_NOT_RUN;
}

static void read_device(CaseReader *reader, const char *line) {
    static const char NAME[] = "Compute Device Name = ", VERSION[] = "Compute Device Version = ";
    const char *version = str_starts(line, NAME) ? strstr(line, VERSION) : NULL;
    if (!version || reader->device)
        return;
    line += strlen(NAME);
    version += strlen(VERSION);
    reader->device = str_format("%.*s, %.*s", (int)strcspn(line, ","), line,
                                (int)strcspn(version, ","), version);
}

static void read_line(CaseReader *reader, const char *line) {
    Reading *reading = reading_of(reader);
    char *name = str_ends(line, "...") ? str_slice(line, strlen(line) - strlen("...")) : NULL;
    if (name && map_get(&reading->names, name) && !str_equal(name, reader->running)) {
        end_sub_test(reader, reading);
        case_reader_begin(reader, name);
    }
    free(name);
    bool tally = (str_starts(line, "PASSED ") || str_starts(line, "FAILED ")) &&
                 (str_ends(line, " sub-test.") || str_ends(line, " sub-tests."));
    if (tally)
        end_sub_test(reader, reading);
    read_device(reader, line);
    if (!reader->running)
        return;
    case_reader_add_output(reader, line);
    case_reader_add_output(reader, "\n");
    CaseStatus said = status_said(line, reader->running);
    reading->said = said == CASE_NOT_RUN ? reading->said : said;
}

static void read_report(CaseReader *reader, const char *bytes, size_t length) {
    text_add_bytes(&reading_of(reader)->report, bytes, length);
}

static CaseStatus status_reported(const cJSON *result) {
    const char *word = cJSON_GetStringValue(result);
    return str_equal(word, "pass") ? CASE_PASS : str_equal(word, "skip") ? CASE_SKIP : CASE_FAIL;
}

/* A program whose extension the device lacks starts no sub-test, and reports all as skipped. */
static void add_skipped_at_start(CaseReader *reader, const cJSON *results) {
    json_each (result, results)
        if (result->string && status_reported(result) == CASE_SKIP) {
            case_reader_begin(reader, result->string);
            case_reader_end(reader, CASE_SKIP);
        }
}

static void finish(CaseReader *reader) {
    Reading *reading = reading_of(reader);
    cJSON *report = json_parse(text_view(&reading->report), "the report", &(Error){0});
    const cJSON *results = json_get(report, "results");
    reader->complete = cJSON_IsObject(results);
    if (reader->complete)
        end_sub_test(reader, reading);
    vec_each (outcome, &reader->outcomes)
        if (json_get(results, outcome->name))
            outcome->status = status_reported(json_get(results, outcome->name));
    if (reader->complete && !reader->outcomes.count)
        add_skipped_at_start(reader, results);
    cJSON_Delete(report);
}

const Framework OPENCL_CTS_FRAMEWORK = {
    .name = "opencl-cts",
    .recognises = recognises,
    .list = list,
    .select = select_cases,
    .filter = filter,
    .add_report = add_report,
    .read_line = read_line,
    .read_report = read_report,
    .finish = finish,
    .needs_listing = true,
};
