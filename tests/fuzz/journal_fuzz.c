/* Any bytes as a journal. No mutation would keep a checksum right, so each line that is an object
 * is also added with a true one. Opening mends the file: the second time it has no damage. */
#include "bisect/engine/journal.h"
#include "tests/fuzz/scratch.h"

static void add_lines_with_checksums(Text *file, const uint8_t *data, size_t size) {
    char *text = str_slice((const char *)data, size), *cursor = text;
    for (char *line; (line = str_next_line(&cursor));)
        if (*line == '{')
            journal_add_line(file, line);
    free(text);
}

static void copy_verdicts(Journal *journal, const char *search) {
    JournalEntries entries = journal_entries(journal, search, &FLAKE_RATE_TYPE);
    vec_each (entry, &entries)
        journal_record(journal, "copy", entry->question, &entry->verdict, true, &(Error){0});
    journal_entries_free(&entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text file = {0};
    text_add_bytes(&file, data, size);
    text_add_char(&file, '\n');
    add_lines_with_checksums(&file, data, size);
    char *folder = scratch_new(), *path = scratch_put(folder, "journal", file.bytes, file.length);
    Error error = {0};
    Journal *journal = journal_open(path, false, &error);
    if (journal) {
        copy_verdicts(journal, "s");
        journal_finish(journal, &error);
        journal_close(journal);
        journal = journal_open(path, false, &error);
        if (!journal || journal_damage(journal))
            abort();
    } else if (error.status != EXIT_BAD_INPUT) {
        abort();
    }
    journal_close(journal);
    text_free(&file);
    free(path);
    scratch_free(folder);
    return 0;
}
