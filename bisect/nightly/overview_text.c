/* `history` for a terminal. */
#include "base/str.h"
#include "base/text.h"
#include "bisect/nightly/overview_formats.h"
#include "bisect/nightly/overview_words.h"

enum { MOST_OF_A_STANDING = 20, MOST_CHANGES = 5, LONGEST_MESSAGE = 200 };

/* Frees the sentence, which may be NULL. */
static void add_sentence(Text *out, char *sentence) {
    if (sentence)
        text_printf(out, "    %s\n", sentence);
    free(sentence);
}

static char *first_line(const char *message) {
    size_t length = strcspn(message, "\n");
    return str_printable(message, length < LONGEST_MESSAGE ? length : LONGEST_MESSAGE);
}

static void add_failure(Text *out, const OverviewFailure *failure) {
    const Finding *finding = &failure->finding;
    char *place = words_for_place(failure);
    text_printf(out, "  %s  (%s)\n", place, str_or(finding->class, "test-failure"));
    free(place);
    add_sentence(out, finding->message ? first_line(finding->message) : NULL);
    text_printf(out, "    [%s]\n", failure->recent);
    add_sentence(out, words_for_others(failure));
    add_sentence(out, words_for_dates(failure));
    add_sentence(out, words_for_cause(failure));
    if (finding->narrow.bundle)
        text_printf(out, "    Its bundle is %s\n", finding->narrow.bundle);
}

static void add_standing(Text *out, const OverviewPart *part, Standing standing) {
    size_t count = 0;
    for (size_t i = 0; i < part->failure_count; i++) {
        if (part->failures[i]->standing != standing || part->failures[i]->folded)
            continue;
        if (!count)
            text_printf(out, "\n%s\n", STANDING_HEADINGS[standing]);
        if (count++ < MOST_OF_A_STANDING)
            add_failure(out, part->failures[i]);
    }
    if (count > MOST_OF_A_STANDING)
        text_printf(out, "  and %zu more, which --json lists\n", count - MOST_OF_A_STANDING);
}

static void add_changes(Text *out, const OverviewPart *part) {
    size_t shown = 0;
    for (size_t run = part->run_count; run-- && shown < MOST_CHANGES;)
        vec_each (change, &part->runs[run]->changes)
            text_printf(out, "%s  %.*s  %s\n", shown++ ? "" : "\nLatest changes\n", DAY_LENGTH,
                        part->runs[run]->shown.date, *change);
}

char *overview_text(const Overview *overview) {
    OverviewParts parts = overview_parts(overview);
    Text out = {0};
    vec_each (part, &parts) {
        char *summary = words_for_part(part);
        text_add(&out, out.length ? "\n" : "");
        if (parts.count > 1)
            text_printf(&out, "== %s\n", part->name);
        text_printf(&out, "%s.\n", summary);
        free(summary);
        for (Standing standing = STANDING_FAILING; standing < STANDING_COUNT; standing++)
            add_standing(&out, part, standing);
        add_changes(&out, part);
    }
    if (!parts.count)
        text_add(&out, "No run has been recorded yet.\n");
    for (size_t seen = 0; overview->findings.count && seen < SEEN_COUNT; seen++)
        text_printf(&out, "%s%c %s%s",
                    seen ? "   " : "\nIn brackets is a mark for each night, oldest first:\n  ",
                    SEEN_LETTERS[seen], SEEN_MEANINGS[seen], seen + 1 < SEEN_COUNT ? "" : "\n");
    vec_free(&parts);
    return text_take(&out);
}
