#include "build/frameworks/case_reader.h"

#include "base/str.h"

/* The output of each failed case is held in memory until the case has been judged. */
static const size_t KEPT_AT_EACH_END = 1 << 14;

void case_reader_begin(CaseReader *reader, const char *name) {
    str_set(&reader->running, str_dup(name));
    text_clear(&reader->output);
}

static void cut_middle(Text *output) {
    char *cut = str_format("%.*s\n[ctsbisect left out some output here]\n%s", (int)KEPT_AT_EACH_END,
                           output->bytes, output->bytes + output->length - KEPT_AT_EACH_END);
    text_clear(output);
    text_add(output, cut);
    free(cut);
}

void case_reader_add_output(CaseReader *reader, const char *text) {
    if (!reader->running)
        return;
    text_add(&reader->output, text);
    if (reader->output.length > 4 * KEPT_AT_EACH_END)
        cut_middle(&reader->output);
}

void case_reader_end(CaseReader *reader, CaseStatus status) {
    if (!reader->running)
        return;
    vec_push(&reader->outcomes,
             (CaseOutcome){reader->running, status,
                           status >= CASE_FAIL ? str_dup(text_view(&reader->output)) : NULL});
    reader->running = NULL;
}

void case_reader_free(CaseReader *reader) {
    if (reader->own)
        reader->release(reader->own);
    case_outcomes_free(&reader->outcomes);
    text_free(&reader->output);
    free(reader->running);
    free(reader->device);
}

void case_outcomes_truncate(CaseOutcomes *outcomes, size_t count) {
    while (outcomes->count > count) {
        CaseOutcome *last = &outcomes->items[--outcomes->count];
        free(last->name);
        free(last->output);
    }
}

void case_outcomes_free(CaseOutcomes *outcomes) {
    case_outcomes_truncate(outcomes, 0);
    vec_free(outcomes);
}
