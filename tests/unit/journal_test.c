#include "bisect/engine/journal.h"
#include "bisect/engine/verdict.h"
#include "tests/unit/check.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"

static int make_folder(void **state) {
    *state = mkdtemp(str_dup("/tmp/ctsbisect-XXXXXX"));
    return *state == NULL;
}

static int remove_folder(void **state) {
    bool removed = folder_remove(*state, &(Error){0});
    free(*state);
    return !removed;
}

static size_t count_entries(const char *path, const char *search, bool damaged) {
    Journal *journal = journal_open(path, false, &(Error){0});
    assert_non_null(journal);
    assert_int_equal(journal_damage(journal) != NULL, damaged);
    JournalEntries entries = journal_entries(journal, search, NULL);
    size_t count = entries.count;
    journal_entries_free(&entries);
    journal_close(journal);
    return count;
}

static const char FORMAT_1[] = "tests/formats/journal-1.jsonl", SEARCH[] = "806e28cca6c0484e577b";

static void format_1_opens_whole(void **state) {
    char *path = path_join(*state, "journal");
    assert_true(file_copy(FORMAT_1, path, &(Error){0}));
    Journal *journal = journal_open(path, false, &(Error){0});
    assert_null(journal_damage(journal));
    Text seen = {0};
    JournalEntries entries = journal_entries(journal, SEARCH, NULL);
    vec_each (entry, &entries)
        text_printf(&seen, "%s %s %zu;", entry->question, OUTCOME_NAMES[entry->verdict.outcome],
                    entry->verdict.findings.count);
    journal_entries_free(&entries);
    assert_string_equal(text_view(&seen), "0-3 fail 1;0-1 pass 0;0-2 fail 1;");
    text_free(&seen);
    journal_close(journal);
    free(path);
}

static void a_cut_anywhere_loses_only_its_line(void **state) {
    char *path = path_join(*state, "journal"), *whole = file_contents(FORMAT_1, MEGABYTES(1));
    size_t lines = 0;
    for (size_t length = 0; whole[length]; lines += whole[length++] == '\n') {
        if (length % 7 && whole[length] != '\n')
            continue;
        char *cut = str_slice(whole, length);
        assert_true(file_write(path, cut, &(Error){0}));
        assert_int_equal(count_entries(path, SEARCH, false), lines ? lines - 1 : 0);
        free(cut);
    }
    free(whole);
    free(path);
}

static void only_lasting_verdicts_outlive_a_finished_run(void **state) {
    char *path = path_join(*state, "journal");
    Error error = {0};
    Journal *journal = journal_open(path, false, &error);
    const Verdict *verdict = &(Verdict){.outcome = OUTCOME_PASS};
    assert_true(journal_record(journal, "links", "a", verdict, true, &error));
    assert_true(journal_record(journal, "runs", "a", verdict, false, &error));
    assert_true(journal_finish(journal, &error));
    journal_close(journal);
    assert_int_equal(count_entries(path, "links", false), 1);
    assert_int_equal(count_entries(path, "runs", false), 0);
    free(path);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {IN_FOLDER(format_1_opens_whole),
                                       IN_FOLDER(a_cut_anywhere_loses_only_its_line),
                                       IN_FOLDER(only_lasting_verdicts_outlive_a_finished_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
