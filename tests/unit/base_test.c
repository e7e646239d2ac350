#include "tests/unit/check.h"

#include "base/bitset.h"
#include "base/digest.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/str.h"
#include "base/strlist.h"
#include "build/process/environment.h"
#include "build/suites/suite.h"

static void assert_owned_equal(char *actual, const char *expected) {
    assert_string_equal(actual, expected);
    free(actual);
}

static void durations_and_sizes_read_as_typed(void **state) {
    (void)state;
    double seconds = 0;
    uint64_t bytes = 0;
    assert_true(duration_parse("1H 30m", &seconds) && seconds == 5400);
    assert_true(size_parse("1.5GiB", &bytes) && bytes == 3ULL << 29);
    const char *const bad[] = {"", "0", "-5s", "5 parsecs", "nan", "1e99", "0x10"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(duration_parse(bad[i], &seconds) || size_parse(bad[i], &bytes));
    assert_string_equal(duration_show(185).text, "3m05s");
}

static void words_survive_quoting(void **state) {
    (void)state;
    StrList words = {0}, again = {0};
    strlist_add_words(&words, "", "a b", "it's", "$(x) `y` \"z\" \\", "two\nlines", NULL);
    char *command = strlist_command(&words);
    strlist_add_shell_words(&again, command);
    assert_int_equal(again.count, words.count);
    for (size_t i = 0; i < again.count && i < words.count; i++)
        assert_string_equal(again.items[i], words.items[i]);
    free(command);
    strlist_free(&words);
    strlist_free(&again);
}

static void stray_bytes_and_escapes_become_printable(void **state) {
    (void)state;
    assert_owned_equal(str_printable("\xC3\xA9\x1B\xFF", 4), "\xC3\xA9\xEF\xBF\xBD\xEF\xBF\xBD");
}

static void a_path_is_below_whole_folders_only(void **state) {
    (void)state;
    assert_string_equal(path_below("/a/b/c", "/a/b"), "c");
    assert_null(path_below("/a/bc", "/a/b"));
}

static void sets_print_as_ranges(void **state) {
    (void)state;
    Bitset *set = bitset_full(130);
    bitset_remove(set, 1);
    bitset_remove(set, 64);
    assert_owned_equal(bitset_ranges(set), "0,2-63,65-129");
    free(set);
}

static Digest digest_of_pair(const char *first, const char *second) {
    return DIGEST(key_text(first), key_text(second));
}

static void digests_keep_fields_apart(void **state) {
    (void)state;
    assert_string_not_equal(digest_of_pair("ab", "c").hex, digest_of_pair("a", "bc").hex);
    assert_string_not_equal(digest_of_pair("a", "").hex, digest_of_pair("a", NULL).hex);
}

static void device_selectors_do_not_concern_the_build(void **state) {
    (void)state;
    StrList given = {0};
    strlist_add_words(&given, "ONEAPI_DEVICE_SELECTOR=cuda:*", "MINE=1", "MINE=2", NULL);
    StrList building = environment_for_build(&given);
    assert_true(strlist_has(&building, "MINE=2"));
    assert_false(strlist_has(&building, "MINE=1") || strlist_has(&building, given.items[0]));
    strlist_free(&building);
    strlist_free(&given);
}

static void a_toolchain_stays_one_word_in_a_command(void **state) {
    (void)state;
    SuiteSpec spec = {.command = str_dup("{toolchain}/a \"{toolchain}/b\" '{toolchain}/c'")};
    suite_spec_set_toolchain(&spec, "/it's $(a) \"b\"");
    StrList words = {0};
    strlist_add_shell_words(&words, spec.command);
    assert_owned_equal(strlist_join(&words, "|"),
                       "/it's $(a) \"b\"/a|/it's $(a) \"b\"/b|/it's $(a) \"b\"/c");
    strlist_free(&words);
    suite_spec_free(&spec);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_and_sizes_read_as_typed),
        cmocka_unit_test(words_survive_quoting),
        cmocka_unit_test(stray_bytes_and_escapes_become_printable),
        cmocka_unit_test(a_path_is_below_whole_folders_only),
        cmocka_unit_test(sets_print_as_ranges),
        cmocka_unit_test(digests_keep_fields_apart),
        cmocka_unit_test(device_selectors_do_not_concern_the_build),
        cmocka_unit_test(a_toolchain_stays_one_word_in_a_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
