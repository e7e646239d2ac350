/* Says what was seen, and no more: a parent that was not probed is vouched for by the descendant
 * that was. */
#include "base/str.h"
#include "bisect/regression/answer.h"

typedef struct {
    size_t passes, failures;
    bool absent;
} Tally;

void answer_say(cJSON *object, const char *member, char *sentence) {
    if (!json_has_string(json_get(object, member), sentence))
        json_push_text(json_array_at(object, member), sentence);
    free(sentence);
}

static Tally tally_of(const Trace *trace, const Lead *lead, size_t candidate) {
    Tally tally = {0};
    vec_each (record, &trace->records) {
        if (record->candidate != candidate)
            continue;
        tally.passes += record_outcome(record, lead) == OUTCOME_PASS;
        tally.failures += record_outcome(record, lead) == OUTCOME_FAIL;
        tally.absent |= json_flag(record_sighting(record, lead), "absent");
    }
    return tally;
}

/* NULL if nothing was seen. */
static char *tally_words(const Lead *lead, Tally tally) {
    size_t runs = tally.passes + tally.failures;
    const char *fails =
        lead->failure.sameness == SAME_BY_SIGNATURE
            ? (lead->reworders.count ? "fails in this way" : "fails with this signature")
        : lead->failure.sameness == SAME_BY_MATCH ? "fails as --match says"
                                                  : "fails";
    if (tally.failures)
        return runs > 1 ? str_format("%s in %zu of %zu runs", fails, tally.failures, runs)
                        : str_dup(fails);
    if (tally.absent)
        return str_dup("does not build the failing target at all");
    return runs > 1 ? str_format("passes %zu times", runs) : runs ? str_dup("passes") : NULL;
}

/* The oldest probed descendant of the parent that is still as the old end is. */
static size_t voucher_for(const Trace *trace, const Lead *lead, size_t parent) {
    const Range *range = trace->subject->range;
    if (!range)
        return NO_CANDIDATE;
    Bitset *later = bitset_new(range->count);
    bitset_add(later, parent);
    range_add_descendants(range, later);
    size_t oldest = NO_CANDIDATE;
    vec_each (record, &trace->records)
        if (record->candidate < oldest && bitset_has(later, record->candidate) &&
            record_outcome(record, lead) ==
                (trace->options->find_fix ? OUTCOME_FAIL : OUTCOME_PASS))
            oldest = record->candidate;
    free(later);
    return oldest;
}

static void tell_of_parent(const Trace *trace, const Lead *lead, size_t parent, cJSON *finding) {
    const Subject *subject = trace->subject;
    char *label = subject_label(subject, parent),
         *words = tally_words(lead, tally_of(trace, lead, parent));
    size_t voucher = words ? NO_CANDIDATE : voucher_for(trace, lead, parent);
    if (words) {
        answer_say(
            finding, "evidence",
            str_format(subject->range ? "Its parent %s %s." : "%s, before it, %s.", label, words));
    } else if (voucher != NO_CANDIDATE) {
        char *later = subject_label(subject, voucher);
        words = tally_words(lead, tally_of(trace, lead, voucher));
        answer_say(
            finding, "evidence",
            str_format("Its parent %s is an ancestor of %s, which %s.", label, later, words));
        free(later);
    }
    free(words);
    free(label);
}

void answer_evidence(const Trace *trace, const Lead *lead, size_t culprit, cJSON *finding) {
    char *label = subject_label(trace->subject, culprit),
         *words = tally_words(lead, tally_of(trace, lead, culprit));
    if (words)
        answer_say(finding, "evidence", str_format("%s %s.", label, words));
    for (size_t i = 0; i < subject_parent_count(trace->subject, culprit); i++)
        tell_of_parent(trace, lead, subject_parent(trace->subject, culprit, i), finding);
    free(words);
    free(label);
}
