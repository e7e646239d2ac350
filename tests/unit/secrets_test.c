/* What is masked in shared text, and what is not. */
#include "base/secrets.h"

#include "base/str.h"
#include "tests/unit/check.h"

static void assert_shared_as(const Secrets *secrets, const char *text, const char *expected) {
    char *shared = secrets_remove(secrets, text);
    assert_string_equal(shared, expected);
    free(shared);
}

static void named_values_are_masked(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"cmake -DCDASH_AUTH_TOKEN=abc -DX=1", "cmake -DCDASH_AUTH_TOKEN=*** -DX=1"},
        {"-DTOKEN:STRING=abc", "-DTOKEN:STRING=***"},
        {"export API_KEY='a b' B=2", "export API_KEY='***' B=2"},
        {"'-DdbPassword=a b' x", "'-DdbPassword=***' x"},
        {"cc -DSECRET=\\\"abc\\\" a.c", "cc -DSECRET=\\\"***\\\" a.c"},
        {"run --api-key abc --fast", "run --api-key *** --fast"},
        {"M=https://ci:p@ss@mirror.invalid/a@b", "M=https://ci:***@mirror.invalid/a@b"},
        {"https://0123456789abcdef0123@host.invalid", "https://***@host.invalid"},
        {"https://host.invalid/?a=1&token=abc&b=2", "https://host.invalid/?a=1&token=***&b=2"},
        {"DB_PASS=abc PWD=/tmp", "DB_PASS=*** PWD=/tmp"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_shared_as(&(Secrets){0}, cases[i][0], cases[i][1]);
}

static void ordinary_text_stays(void **state) {
    (void)state;
    const char *const cases[] = {"name[::key=value]",
                                 "CHECK( sort_key==3 ) with key=4",
                                 "-DUSE_AUTH=ON -DKEYWORD=auto",
                                 "opt -passes=gvn --stop-pass=licm",
                                 "ssh://git@host.invalid:22/x",
                                 "TOKEN=",
                                 "AUTHOR=someone MONKEY=banana"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_shared_as(&(Secrets){0}, cases[i], cases[i]);
}

static void a_known_value_is_masked_without_its_name(void **state) {
    (void)state;
    StrList words = {0};
    strlist_add_words(&words, "--env", "CI_TOKEN=open sesame", "--password", "sw0rdfish", NULL);
    Secrets secrets = {0};
    secrets_add_words(&secrets, &words);
    assert_shared_as(&secrets, "open sesame was refused, as was sw0rdfish",
                     "*** was refused, as was ***");
    secrets_free(&secrets);
    strlist_free(&words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(named_values_are_masked),
        cmocka_unit_test(ordinary_text_stays),
        cmocka_unit_test(a_known_value_is_masked_without_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
