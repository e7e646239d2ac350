#include "tests/sim/nights_world.h"

#include <time.h>

#include "base/str.h"
#include "bisect/nightly/record.h"

enum { CATEGORIES = 100, NEWS_A_NIGHT = 5, NIGHTS_OF_NEWS = 3, DAY = 24 * 60 * 60 };

static char *category_of(const NightsWorld *world, size_t test) {
    return world->cases_are_units
               ? str_format("Conformance/group_%zu/vector_%zu.cpp", test % CATEGORIES, test)
               : str_format("category_%zu", test % CATEGORIES);
}

static void add_case(Result *result, const NightsWorld *world, size_t test, CaseStatus status) {
    CaseResult *added = mem_alloc(1, sizeof *added);
    *added = (CaseResult){category_of(world, test),
                          str_format("operators of vector %zu agree with the host's", test), status,
                          .expected = status == CASE_FAIL};
    if (status != CASE_SKIP) {
        added->class = str_dup("test-failure");
        added->message =
            str_format("tests/vector.cpp:%zu: CHECK(device[i] == host[i]) failed", test);
    }
    vec_push(&result->cases, added);
}

static void add_news(Result *result, const NightsWorld *world, size_t number) {
    Finding *finding = finding_new();
    finding->stage = STAGE_RUN;
    finding->class = str_dup("test-failure");
    finding->message = str_format("tests/news.cpp:1: REQUIRE(result_%zu) failed", number);
    finding->signature = str_format("test-failure: result_%zu", number);
    strlist_take(&finding->categories, category_of(world, number));
    vec_push(&result->findings, finding);
}

static Result *result_of(const NightsWorld *world, size_t night) {
    Result *result = result_new("gate");
    result->ran = FLAG_TRUE;
    for (size_t i = 0; i < (world->cases_are_units ? world->cases : CATEGORIES); i++) {
        Category *category = mem_alloc(1, sizeof *category);
        *category = (Category){category_of(world, i), CATEGORY_PASSED, .test_seconds = 1};
        vec_push(&result->categories, category);
    }
    size_t skipped = world->cases / 10, expected = world->cases / 100;
    for (size_t i = 0; i < skipped; i++)
        add_case(result, world, world->cases - 1 - i, CASE_SKIP);
    for (size_t i = 0; i < expected; i++)
        add_case(result, world, (night * expected / 100 + i) % skipped, CASE_FAIL);
    unsigned seed = (unsigned)night;
    for (size_t i = 0; i < world->flakes; i++)
        add_case(result, world, skipped + (size_t)rand_r(&seed) % world->flaky_cases, CASE_FLAKE);
    for (size_t i = 0; i < (size_t)NEWS_A_NIGHT * NIGHTS_OF_NEWS; i++)
        add_news(result, world, night * NEWS_A_NIGHT + i);
    result->status = RESULT_ISOLATED;
    return result;
}

/* The suite moves each night, the compiler each week and the driver each month. */
static Circumstances *circumstances_of(size_t night) {
    char date[32];
    time_t then = (time_t)(1767225600 + night * DAY);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&then, &(struct tm){0}));
    Circumstances *made = mem_alloc(1, sizeof *made);
    made->shown = mem_alloc(1, sizeof *made->shown);
    made->shown->date = str_dup(date);
    made->shown->toolchain = str_format("clang version 21.0.%zu", night / 7);
    made->shown->driver = str_format("570.%zu", night / 30);
    made->suite_id = str_format("%zu", night);
    made->compiler_id = str_dup(made->shown->toolchain);
    made->driver_id = str_dup(made->shown->driver);
    return made;
}

bool nights_record(Store *store, const NightsWorld *world, size_t night, Error *error) {
    Result *result = result_of(world, night);
    Circumstances *circumstances = circumstances_of(night);
    bool recorded = record_run(
        store, &(NewRun){&(SeriesName){"made-up", "made-up"}, circumstances, result, 0.99}, NULL,
        error);
    struct_free(&CIRCUMSTANCES_TYPE, circumstances);
    result_free(result);
    return recorded;
}
