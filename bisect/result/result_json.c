/* The one reader and the one writer of a result's JSON, and the tables that they work from. */
#include "base/file.h"
#include "base/json.h"
#include "base/secrets.h"
#include "base/str.h"
#include "bisect/result/result.h"

enum { LARGEST_RESULT_MB = 256 };

static const char *const STATUS_NAMES[] = {NULL, "clean", "isolated", "inconclusive"};
static const char *const MINIMALITY_NAMES[] = {NULL, "smallest", "irreducible", "unproven"};
const char *const CATEGORY_STATUS_NAMES[] = {NULL,      "passed",  "failed",  "conflicts",
                                             "untried", "skipped", "filtered"};

static bool is_in_the_build(const void *category) {
    return ((const Category *)category)->status != CATEGORY_FILTERED;
}

static bool build_was_timed(const void *category) {
    return ((const Category *)category)->build_timed;
}

static bool test_was_timed(const void *category) {
    return ((const Category *)category)->test_timed;
}

static const Field CATEGORY_FIELDS[] = {
    {FIELD(Category, name, TEXT)},
    {FIELD(Category, programs, TEXTS)},
    {FIELD(Category, sources, COUNT), .when = is_in_the_build},
    {FIELD(Category, mark, TEXT)},
    {FIELD(Category, build_seconds, NUMBER), .when = build_was_timed},
    {FIELD(Category, test_seconds, NUMBER), .when = test_was_timed},
    {FIELD(Category, flaky, STRUCT), .type = &FLAKE_RATE_TYPE},
    {FIELD(Category, status, ENUM), FIELD_NAMES(CATEGORY_STATUS_NAMES)},
    {FIELD(Category, confined, FLAG)},
    {FIELD(Category, framework, TEXT)},
    {FIELD(Category, runs, TEXTS)},
    {FIELD(Category, passed_cases, TEXTS)},
    {FIELD(Category, unread, UNREAD)},
};
const StructType CATEGORY_TYPE = STRUCT_TYPE(Category, CATEGORY_FIELDS);

static bool is_placed(const void *probe) {
    return ((const ProbeSummary *)probe)->placed;
}

static const Field PROBE_SUMMARY_FIELDS[] = {
    {FIELD(ProbeSummary, stage, TEXT)},
    {FIELD(ProbeSummary, units, TEXT)},
    {FIELD(ProbeSummary, outcome, ENUM), FIELD_NAMES(OUTCOME_NAMES)},
    {FIELD(ProbeSummary, seconds, NUMBER), .always = true},
    {FIELD(ProbeSummary, reused, FLAG), .always = true},
    {FIELD(ProbeSummary, candidate, TEXT)},
    {FIELD(ProbeSummary, position, COUNT), .when = is_placed},
    {FIELD(ProbeSummary, note, TEXT)},
    {FIELD(ProbeSummary, subject, TEXT)},
    {FIELD(ProbeSummary, unread, UNREAD)},
};
const StructType PROBE_SUMMARY_TYPE = STRUCT_TYPE(ProbeSummary, PROBE_SUMMARY_FIELDS);

static const Field INVOCATION_FIELDS[] = {
    {FIELD(Invocation, folder, TEXT)},
    {FIELD(Invocation, words, TEXTS), .always = true},
    {FIELD(Invocation, unread, UNREAD)},
};
static const StructType INVOCATION_TYPE = STRUCT_TYPE(Invocation, INVOCATION_FIELDS);

static const Field SHARD_FIELDS[] = {
    {FIELD(Shard, index, COUNT), .always = true},
    {FIELD(Shard, count, COUNT), .always = true},
    {FIELD(Shard, inputs, TEXT)},
    {FIELD(Shard, unread, UNREAD)},
};
const StructType SHARD_TYPE = STRUCT_TYPE(Shard, SHARD_FIELDS);

static bool lists_devices(const void *environment) {
    return ((const Environment *)environment)->devices_listed;
}

static const Field ENVIRONMENT_FIELDS[] = {
    {FIELD(Environment, tools, PAIRS), .always = true},
    {FIELD(Environment, variables, PAIRS), .always = true},
    {FIELD(Environment, devices, TEXTS), .when = lists_devices},
    {FIELD(Environment, commit, TEXT)},
    {FIELD(Environment, compiler, TEXT)},
    {FIELD(Environment, driver, TEXT)},
    {FIELD(Environment, device, TEXT)},
    {FIELD_AS(NULL, Environment, toolchain_id, TEXT)},
    {FIELD(Environment, unread, UNREAD)},
};
const StructType ENVIRONMENT_TYPE = STRUCT_TYPE(Environment, ENVIRONMENT_FIELDS);

static const Field RANGE_FIELDS[] = {
    {FIELD(SearchedRange, good, TEXT)},
    {FIELD(SearchedRange, bad, TEXT)},
    {FIELD(SearchedRange, count, COUNT), .always = true},
    {FIELD(SearchedRange, find_fix, FLAG), .always = true},
    {FIELD(SearchedRange, ranked_only, FLAG)},
    {FIELD(SearchedRange, crossed, TEXTS)},
    {FIELD(SearchedRange, unread, UNREAD)},
};
static const StructType RANGE_TYPE = STRUCT_TYPE(SearchedRange, RANGE_FIELDS);

static const Field CASE_FILTER_FIELDS[] = {
    {FIELD(CaseFilter, category, TEXT)},
    {FIELD(CaseFilter, run, TEXT)},
    {FIELD(CaseFilter, framework, TEXT)},
    {FIELD(CaseFilter, arguments, TEXT), .always = true},
};
const StructType CASE_FILTER_TYPE = STRUCT_TYPE(CaseFilter, CASE_FILTER_FIELDS);

static const Field FILE_PROBLEM_FIELDS[] = {
    {FIELD(FileProblem, line, COUNT), .always = true},
    {FIELD(FileProblem, message, TEXT)},
    {FIELD(FileProblem, fix, TEXT)},
    {FIELD(FileProblem, unread, UNREAD)},
};
const StructType FILE_PROBLEM_TYPE = STRUCT_TYPE(FileProblem, FILE_PROBLEM_FIELDS);

/* Under --lint nothing is added or removed, so those lists do not apply. */
static bool was_compared(const void *file) {
    return ((const FileUpdate *)file)->changed != FLAG_UNSET;
}

static const Field FILE_UPDATE_FIELDS[] = {
    {FIELD(FileUpdate, path, TEXT)},
    {FIELD(FileUpdate, changed, OPTIONAL_FLAG)},
    {FIELD(FileUpdate, written, OPTIONAL_FLAG)},
    {FIELD(FileUpdate, added, TEXTS), .when = was_compared},
    {FIELD(FileUpdate, removed, TEXTS), .when = was_compared},
    {FIELD(FileUpdate, not_tried, TEXTS), .when = was_compared},
    {FIELD(FileUpdate, pinned, TEXTS), .when = was_compared},
    {FIELD(FileUpdate, diff, TEXT)},
    {FIELD(FileUpdate, problems, LIST), .type = &FILE_PROBLEM_TYPE, .always = true},
    {FIELD(FileUpdate, unread, UNREAD)},
};
const StructType FILE_UPDATE_TYPE = STRUCT_TYPE(FileUpdate, FILE_UPDATE_FIELDS);

static const Field BASELINE_FIELDS[] = {
    {FIELD_AS("new", Baseline, added, LIST), .type = &FINDING_TYPE, .always = true},
    {FIELD(Baseline, mended, LIST), .type = &FINDING_TYPE, .always = true},
    {FIELD(Baseline, unchanged, LIST), .type = &FINDING_TYPE, .always = true},
    {FIELD(Baseline, unsettled, LIST), .type = &FINDING_TYPE, .always = true},
    {FIELD(Baseline, unread, UNREAD)},
};
const StructType BASELINE_TYPE = STRUCT_TYPE(Baseline, BASELINE_FIELDS);

static const Field LIT_VARIABLES_FIELDS[] = {
    {FIELD_AS("LIT_XFAIL", LitVariables, xfail, TEXT)},
    {FIELD_AS("LIT_FILTER_OUT", LitVariables, filter_out, TEXT)},
};
const StructType LIT_VARIABLES_TYPE = STRUCT_TYPE(LitVariables, LIT_VARIABLES_FIELDS);

static const Field LIT_MARK_FIELDS[] = {{FIELD(LitMark, test, TEXT)}, {FIELD(LitMark, line, TEXT)}};
const StructType LIT_MARK_TYPE = STRUCT_TYPE(LitMark, LIT_MARK_FIELDS);

static const Field NEXT_COMMAND_FIELDS[] = {
    {FIELD(NextCommand, why, TEXT)},
    {FIELD(NextCommand, command, TEXT)},
    {FIELD(NextCommand, unread, UNREAD)},
};
const StructType NEXT_COMMAND_TYPE = STRUCT_TYPE(NextCommand, NEXT_COMMAND_FIELDS);

static bool lists_categories(const void *result) {
    return result_lists_categories(result);
}

/* A result of an older version has no `cases`, and must not gain an empty list that it never saw.
 */
static bool lists_cases(const void *result) {
    return ((const Result *)result)->cases_listed;
}

static bool lists_marks(const void *result) {
    return ((const Result *)result)->marks_listed;
}

static bool was_timed(const void *result) {
    return ((const Result *)result)->invocation || ((const Result *)result)->configurations.count;
}

static const Field RESULT_FIELDS[] = {
    {FIELD(Result, format, COUNT)},
    {FIELD(Result, version, TEXT)},
    {FIELD(Result, command, TEXT)},
    {FIELD(Result, status, ENUM), FIELD_NAMES(STATUS_NAMES)},
    {FIELD(Result, reason, TEXT)},
    {FIELD(Result, exclude, TEXTS), .always = true},
    {FIELD(Result, verified, FLAG), .always = true},
    {FIELD(Result, findings, LIST), .type = &FINDING_TYPE, .always = true},
    {FIELD(Result, cases, LIST), .type = &CASE_RESULT_TYPE, .when = lists_cases},
    {FIELD_AS(NULL, Result, cases_listed, FLAG)},
    {FIELD(Result, passing_again, TEXTS)},
    {FIELD(Result, not_started, TEXTS)},
    {FIELD(Result, filters, LIST), .type = &CASE_FILTER_TYPE},
    {FIELD(Result, only, TEXTS)},
    {FIELD(Result, minimal, ENUM), FIELD_NAMES(MINIMALITY_NAMES)},
    {FIELD(Result, confidence, NUMBER)},
    {FIELD(Result, ran, OPTIONAL_FLAG)},
    {FIELD(Result, lint, FLAG)},
    {FIELD(Result, suite, STRUCT), .type = &SUITE_DESCRIPTION_TYPE},
    {FIELD(Result, invocation, STRUCT), .type = &INVOCATION_TYPE},
    {FIELD(Result, configuration, TEXT)},
    {FIELD(Result, configurations, LIST), .type = &RESULT_TYPE},
    {FIELD(Result, shard, STRUCT), .type = &SHARD_TYPE},
    {FIELD(Result, environment, STRUCT), .type = &ENVIRONMENT_TYPE},
    {FIELD(Result, categories, LIST), .type = &CATEGORY_TYPE, .when = lists_categories},
    {FIELD(Result, probes, LIST), .type = &PROBE_SUMMARY_TYPE},
    {FIELD(Result, range, STRUCT), .type = &RANGE_TYPE},
    {FIELD(Result, files, LIST), .type = &FILE_UPDATE_TYPE},
    {FIELD(Result, baseline, STRUCT), .type = &BASELINE_TYPE},
    {FIELD(Result, lit, STRUCT), .type = &LIT_VARIABLES_TYPE},
    {FIELD(Result, marks, LIST), .type = &LIT_MARK_TYPE, .when = lists_marks},
    {FIELD(Result, notes, TEXTS)},
    {FIELD(Result, next, LIST), .type = &NEXT_COMMAND_TYPE},
    {FIELD(Result, seconds, NUMBER), .when = was_timed},
    {FIELD(Result, unread, UNREAD)},
};
const StructType RESULT_TYPE = STRUCT_TYPE(Result, RESULT_FIELDS);

/* A position of 0 and a pass are both zeros in C, so the table cannot tell them from members that
 * were left out. This looks at the JSON again to tell. */
static void complete_probes(Result *result, const cJSON *json) {
    size_t index = 0;
    json_each (stored, json_get(json, "probes")) {
        if (!cJSON_IsObject(stored))
            continue;
        ProbeSummary *probe = result->probes.items[index++];
        probe->placed = cJSON_IsNumber(json_get(stored, "position"));
        if (probe->outcome == OUTCOME_PASS && !str_equal(json_text(stored, "outcome"), "pass"))
            probe->outcome = OUTCOME_UNKNOWN;
    }
    index = 0;
    json_each (stored, json_get(json, "configurations"))
        if (cJSON_IsObject(stored))
            complete_probes(result->configurations.items[index++], stored);
}

static Result *result_from_json(const cJSON *json) {
    Result *result = struct_from_json(&RESULT_TYPE, json);
    complete_probes(result, json);
    return result;
}

static bool check_result(const cJSON *json, const char *path, Error *error) {
    double format = json_number(json, "format", 0);
    if (format > RESULT_FORMAT)
        return fail_input(error, "%s has format %g, and this ctsbisect reads up to %d; upgrade it",
                          path, format, RESULT_FORMAT);
    if (format < 1 || !json_text(json, "status") || !cJSON_IsArray(json_get(json, "findings")))
        return fail_input(error, "%s is not a result of ctsbisect; --json FILE writes one", path);
    return true;
}

Result *result_read(const char *path, Error *error) {
    cJSON *json = json_read(path, MEGABYTES(LARGEST_RESULT_MB), error);
    Result *result = json && check_result(json, path, error) ? result_from_json(json) : NULL;
    cJSON_Delete(json);
    return result;
}

char *result_json_text(const Result *result) {
    cJSON *json = struct_to_json(&RESULT_TYPE, result);
    char *text = json_pretty(json);
    cJSON_Delete(json);
    return text;
}

static void add_secrets(Secrets *secrets, const Result *result) {
    if (result->invocation)
        secrets_add_words(secrets, &result->invocation->words);
    if (result->suite)
        secrets_add_words(secrets, &result->suite->arguments);
    if (result->environment)
        secrets_add_words(secrets, &result->environment->variables);
    vec_each_pointer (configuration, &result->configurations)
        add_secrets(secrets, configuration);
}

/* A value can also be named by its key in an object of variables, or by the option before it. */
static bool is_named_secret(const cJSON *parent, const cJSON *value) {
    if (value->string)
        return str_equal(parent->string, "variables") && secret_is_named(value->string);
    return value != parent->child && cJSON_IsString(value->prev) &&
           secret_follows(value->prev->valuestring) && *value->valuestring != '-';
}

static void mask_strings(const Secrets *secrets, cJSON *parent) {
    json_each (value, parent) {
        if (cJSON_IsString(value))
            str_set(&value->valuestring, is_named_secret(parent, value)
                                             ? str_dup(SECRET_MASK)
                                             : secrets_remove(secrets, value->valuestring));
        mask_strings(secrets, value);
    }
}

Secrets result_secrets(const Result *result) {
    Secrets secrets = secrets_of_environment();
    add_secrets(&secrets, result);
    return secrets;
}

Result *result_shareable_copy(const Result *result) {
    Secrets secrets = result_secrets(result);
    cJSON *json = struct_to_json(&RESULT_TYPE, result);
    mask_strings(&secrets, json);
    Result *copy = result_from_json(json);
    cJSON_Delete(json);
    secrets_free(&secrets);
    return copy;
}

bool result_lists_categories(const Result *result) {
    bool about_categories = str_equal(result->command, "categories") ||
                            str_equal(result->command, "exclude") ||
                            str_equal(result->command, "list");
    return result->categories.count || (result->suite && about_categories);
}
