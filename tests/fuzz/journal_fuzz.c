/* Any bytes as a journal. No mutation would keep a checksum right, so each line that is an object
 * is also added with a true one. Opening mends the file: the second time it has no damage. */
#include "bisect/engine/journal.h"
#include "bisect/engine/verdict.h"
#include "tests/fuzz/scratch.h"

static void add_sealed_lines(Text *file, const uint8_t *data, size_t size) {
    char *text = str_slice((const char *)data, size), *cursor = text;
    for (char *line; (line = str_next_line(&cursor));) {
        cJSON *entry = json_parse(line, "", &(Error){0});
        if (cJSON_IsObject(entry) && entry->child)
            journal_add_line(file, entry);
        cJSON_Delete(entry);
    }
    free(text);
}

static void read_verdicts(Journal *journal, const char *search) {
    json_each (entry, journal_entries(journal, search)) {
        Verdict verdict = verdict_from_json(json_get(entry, "verdict"));
        cJSON_Delete(verdict_to_json(&verdict));
        verdict_free(&verdict);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text file = {0};
    text_add_bytes(&file, data, size);
    text_add_char(&file, '\n');
    add_sealed_lines(&file, data, size);
    char *folder = scratch_new(), *path = scratch_put(folder, "journal", file.bytes, file.length);
    Error error = {0};
    Journal *journal = journal_open(path, false, &error);
    if (journal) {
        read_verdicts(journal, "s");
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
