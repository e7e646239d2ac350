/* The file is a heading, a line for each output and path, and a last line that shows it is whole.
 */
#include "build/suites/records/record.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "base/str.h"

static const char MARK[] = "ctsbisect step 1 ", END[] = "\nend\n";

static StepRecord parse_heading(char *line) {
    StepRecord record = {0};
    if (!line || !str_starts(line, MARK))
        return record;
    unsigned long state = strtoul(line + strlen(MARK), &line, 10);
    record.state = state <= RECORD_PASSED ? (RecordState)state : RECORD_NONE;
    record.command = strtoull(line, &line, 16);
    record.inputs = strtoull(line, &line, 16);
    record.seconds = (double)strtoul(line, &line, 10) / 1000;
    record.output_time = strtoll(line, &line, 10);
    return record;
}

StepRecord step_record_parse(char *text) {
    /* A file that was cut short is that of a step whose end we did not get to write. */
    if (!str_ends(text, END))
        return (StepRecord){.state = str_starts(MARK, text) || str_starts(text, MARK)
                                         ? RECORD_STARTED
                                         : RECORD_NONE};
    StepRecord record = parse_heading(str_next_line(&text));
    for (char *line; record.state != RECORD_NONE && (line = str_next_line(&text));) {
        if (str_starts(line, "h "))
            strlist_add(&record.headers, line + 2);
        else if (str_starts(line, "w "))
            strlist_add(&record.written, line + 2);
        else if (str_equal(line, "tied"))
            record.tied = true;
        else if (str_starts(line, "o ")) {
            uint64_t contents = strtoull(line + 2, &line, 16);
            vec_push(&record.outputs, (RecordedOutput){contents, (unsigned)strtoul(line, NULL, 8)});
        }
    }
    return record;
}

StepRecord step_record_read(const char *path) {
    char *text = file_contents(path, MEGABYTES(64));
    StepRecord record = text ? step_record_parse(text) : (StepRecord){0};
    free(text);
    return record;
}

StepRecord step_record_read_heading(const char *path) {
    char line[128];
    FILE *file = fopen(path, "re");
    StepRecord record = parse_heading(file ? fgets(line, sizeof line, file) : NULL);
    if (file)
        fclose(file);
    return record;
}

bool step_record_write(const char *path, const StepRecord *record, Error *error) {
    Text text = {0};
    text_printf(&text, "%s%d %" PRIx64 " %" PRIx64 " %.0f %" PRId64, MARK, record->state,
                record->command, record->inputs, record->seconds * 1000, record->output_time);
    vec_each (output, &record->outputs)
        text_printf(&text, "\no %" PRIx64 " %o", output->contents, output->mode);
    vec_each (header, &record->headers)
        text_printf(&text, "\nh %s", *header);
    vec_each (file, &record->written)
        text_printf(&text, "\nw %s", *file);
    if (record->tied)
        text_add(&text, "\ntied");
    text_add(&text, END);
    bool written = file_write(path, text.bytes, error);
    text_free(&text);
    return written;
}

void step_record_free(StepRecord *record) {
    vec_free(&record->outputs);
    strlist_free(&record->headers);
    strlist_free(&record->written);
}
