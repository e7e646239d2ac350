/* What an observation says of one failure. */
#include "bisect/regression/failure.h"

#include "base/json.h"
#include "base/str.h"
#include "tests/unit/check.h"

#define ERROR_AT(place, words)                                                                     \
    "{'signature':'" words "','class':'compile-error','location':'" place "'}"
#define OURS ERROR_AT("/lane/0/x.c:3:1", "size is not supported")
#define REWORDED ERROR_AT("/lane/1/x.c:3:1", "size is not yet supported")
#define ELSEWHERE ERROR_AT("/lane/1/y.c:3:1", "size is far too large")
#define FAILS(findings) "{'outcome':'fail','findings':[" findings "]}"

static void *parse(const StructType *type, const char *text) {
    char *json = str_replace(text, "'", "\"");
    cJSON *value = json_parse(json, "test", &(Error){0});
    assert_non_null(value);
    free(json);
    void *object = struct_from_json(type, value);
    cJSON_Delete(value);
    return object;
}

static Failure failure_of(const char *text, Sameness sameness) {
    Finding *finding = parse(&FINDING_TYPE, text);
    Failure failure = failure_new(finding, sameness);
    finding_free(finding);
    return failure;
}

static Outcome judged(const Failure *failure, const char *text) {
    Observation *observation = parse(&OBSERVATION_TYPE, text);
    Outcome outcome = failure_judge(failure, observation);
    struct_free(&OBSERVATION_TYPE, observation);
    return outcome;
}

static bool has_rewording(const Failure *failure, const char *text) {
    Observation *observation = parse(&OBSERVATION_TYPE, text);
    bool found = failure_rewording(failure, observation) != NULL;
    struct_free(&OBSERVATION_TYPE, observation);
    return found;
}

static void another_failure_hides_it_until_they_show_together(void **state) {
    (void)state;
    Failure failure = failure_of(OURS, SAME_BY_SIGNATURE);
    assert_int_equal(judged(&failure, FAILS(OURS)), OUTCOME_FAIL);
    assert_int_equal(judged(&failure, "{'outcome':'pass'}"), OUTCOME_PASS);
    assert_int_equal(judged(&failure, FAILS(ELSEWHERE)), OUTCOME_UNKNOWN);
    Observation *both = parse(&OBSERVATION_TYPE, FAILS(ELSEWHERE "," OURS));
    assert_true(failure_note_others(&failure, both));
    assert_false(failure_note_others(&failure, both));
    assert_int_equal(judged(&failure, FAILS(ELSEWHERE)), OUTCOME_PASS);
    assert_int_equal(judged(&failure, FAILS(ELSEWHERE "," REWORDED)), OUTCOME_UNKNOWN);
    struct_free(&OBSERVATION_TYPE, both);
    failure_free(&failure);
}

static void a_rewording_has_its_class_and_source(void **state) {
    (void)state;
    Failure failure = failure_of(OURS, SAME_BY_SIGNATURE),
            nowhere = failure_of("{'signature':'a','class':'unknown'}", SAME_BY_SIGNATURE);
    assert_true(has_rewording(&failure, FAILS(REWORDED)));
    assert_false(has_rewording(&failure, FAILS(ELSEWHERE)));
    assert_false(has_rewording(
        &failure, FAILS("{'signature':'b','class':'compiler-crash','sources':['x.c']}")));
    assert_false(has_rewording(&nowhere, FAILS("{'signature':'b','class':'unknown'}")));
    failure_free(&failure);
    failure_free(&nowhere);
}

static void a_missing_target_fails_only_under_another_name(void **state) {
    (void)state;
    Failure failure = failure_of(OURS, SAME_ALWAYS);
    assert_int_equal(judged(&failure, FAILS(ELSEWHERE)), OUTCOME_FAIL);
    assert_int_equal(
        judged(&failure, "{'outcome':'fail','absent':true,'findings':[" ELSEWHERE "]}"),
        OUTCOME_PASS);
    assert_int_equal(judged(&failure, "{'outcome':'fail','absent':true,'findings':[" OURS "]}"),
                     OUTCOME_FAIL);
    failure_free(&failure);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_failure_hides_it_until_they_show_together),
        cmocka_unit_test(a_rewording_has_its_class_and_source),
        cmocka_unit_test(a_missing_target_fails_only_under_another_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
