#include "bisect/nightly/overview_words.h"

#include "base/quantity.h"
#include "base/str.h"
#include "base/text.h"
#include "bisect/result/query.h"

const char *const STANDING_HEADINGS[] = {
    NULL, "Failing", "Flaky", "Failing as expected", "Not seen since", "Mended"};
const char *const SEEN_MEANINGS[] = {"not tried", "cannot tell", "passed",  "skipped",
                                     "failed",    "flaky",       "expected"};

size_t count_standing(const OverviewPart *part, Standing standing) {
    size_t count = 0;
    for (size_t i = 0; i < part->failure_count; i++)
        count += part->failures[i]->standing == standing;
    return count;
}

char *words_for_part(const OverviewPart *part) {
    const char *first = part->runs[0]->shown.date,
               *last = part->runs[part->run_count - 1]->shown.date;
    Text out = {0};
    text_add(&out, counted(part->run_count, "run").text);
    if (strncmp(first, last, DAY_LENGTH) != 0)
        text_printf(&out, " from %.*s to %.*s", DAY_LENGTH, first, DAY_LENGTH, last);
    else
        text_printf(&out, " on %.*s", DAY_LENGTH, first);
    const char *separator = ": ";
    for (Standing standing = STANDING_FAILING; standing < STANDING_COUNT; standing++) {
        size_t count = count_standing(part, standing);
        if (!count)
            continue;
        text_printf(&out, "%s%zu %s", separator, count,
                    standing == STANDING_UNTRIED ? "not seen since" : STANDING_NAMES[standing]);
        separator = ", ";
    }
    text_add(&out, part->failure_count ? "" : ": nothing has failed");
    return text_take(&out);
}

char *words_for_place(const OverviewFailure *failure) {
    enum { MOST_NAMES = 3 };
    const StrList *categories = &failure->finding.categories, *cases = &failure->finding.cases;
    if (!categories->count)
        return str_dup(cases->count == 1 ? cases->items[0] : "the whole suite");
    Text out = {0};
    for (size_t i = 0; i < categories->count && i < MOST_NAMES; i++)
        text_printf(&out, "%s%s", i ? " + " : "", categories->items[i]);
    if (categories->count > MOST_NAMES)
        text_printf(&out, " and %zu more", categories->count - MOST_NAMES);
    if (cases->count == 1 && !str_ends(cases->items[0], categories->items[0]))
        text_printf(&out, "/%s", cases->items[0]);
    if (failure->also_fails.count)
        text_printf(&out, " and %s", counted(failure->also_fails.count, "other").text);
    return text_take(&out);
}

char *words_for_others(const OverviewFailure *failure) {
    enum { MOST_NAMES = 10 };
    const StrList *names = &failure->also_fails;
    if (!names->count)
        return NULL;
    Text out = {0};
    for (size_t i = 0; i < names->count && i < MOST_NAMES; i++)
        text_printf(&out, "%s%s", i ? ", " : "It also fails ", names->items[i]);
    if (names->count > MOST_NAMES)
        text_printf(&out, " and %zu more", names->count - MOST_NAMES);
    text_add_char(&out, '.');
    return text_take(&out);
}

char *words_for_dates(const OverviewFailure *failure) {
    const Finding *finding = &failure->finding;
    Text out = {0};
    if (failure->runs == 1)
        text_add(&out, "It failed once, on ");
    else if (failure->failures == failure->runs)
        text_printf(&out, "It failed in %zu runs in a row from ", failure->runs);
    else
        text_printf(&out, "It failed in %zu of %zu runs since ", failure->failures, failure->runs);
    text_printf(&out, "%.*s", DAY_LENGTH, finding->first_seen->date);
    if (failure->failures > 1 && failure->standing != STANDING_FAILING &&
        failure->standing != STANDING_EXPECTED)
        text_printf(&out, ", last on %.*s", DAY_LENGTH, failure->last_seen->date);
    if (finding->last_good)
        text_printf(&out, "; the last good run before that was on %.*s", DAY_LENGTH,
                    finding->last_good->date);
    text_add_char(&out, '.');
    return text_take(&out);
}

char *words_for_cause(const OverviewFailure *failure) {
    const Regression *regression = &failure->finding.regression;
    const char *owner = regression->blame == BLAME_COMPILER ? "compiler's" : "suite's";
    const char *subject = regression->culprit ? regression->culprit->subject : NULL;
    if (regression->commit)
        return str_format("It came with the %s commit %.*s%s%s", owner,
                          short_id_length(regression->commit), regression->commit,
                          subject ? ": " : ".", str_or(subject, ""));
    if (regression->candidates.count)
        return str_format("It came with one of %zu of the %s commits.",
                          regression->candidates.count, owner);
    const char *what = regression->blame == BLAME_SUITE      ? "suite"
                       : regression->blame == BLAME_COMPILER ? "compiler"
                       : regression->blame == BLAME_DRIVER   ? "driver"
                                                             : NULL;
    return what ? str_format("It came with a change of the %s.", what) : NULL;
}
