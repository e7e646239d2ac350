/* Says what was seen, and no more. For a parent that was not probed, it names the descendant whose
 * verdict the search relied on. */
#include "base/str.h"
#include "bisect/regression/answer.h"

typedef struct {
    size_t passes, failures;
    bool absent;
} Tally;

void answer_say(StrList *sentences, char *sentence) {
    strlist_add_once(sentences, sentence);
    free(sentence);
}

static Tally tally_of(const Hunt *hunt, const TrackedFailure *tracked, size_t candidate) {
    Tally tally = {0};
    vec_each (record, &hunt->records) {
        if (record->candidate != candidate)
            continue;
        tally.passes += record_outcome(record, tracked) == OUTCOME_PASS;
        tally.failures += record_outcome(record, tracked) == OUTCOME_FAIL;
        const Observation *observation = record_observation(record, tracked);
        tally.absent |= observation && observation->absent;
    }
    return tally;
}

/* NULL if nothing was seen. */
static char *tally_words(const TrackedFailure *tracked, Tally tally) {
    size_t runs = tally.passes + tally.failures;
    const char *fails =
        tracked->failure.sameness == SAME_BY_SIGNATURE
            ? (tracked->reworders.count ? "fails in this way" : "fails with this signature")
        : tracked->failure.sameness == SAME_BY_MATCH ? "fails as --match says"
                                                     : "fails";
    if (tally.failures)
        return runs > 1 ? str_format("%s in %zu of %zu runs", fails, tally.failures, runs)
                        : str_dup(fails);
    if (tally.absent)
        return str_dup("does not have the failing category or target");
    return runs > 1 ? str_format("passes %zu times", runs) : runs ? str_dup("passes") : NULL;
}

/* The oldest probed descendant of the parent that has the same outcome as the old end. */
static size_t probed_descendant(const Hunt *hunt, const TrackedFailure *tracked, size_t parent) {
    const Range *range = hunt->candidates->range;
    if (!range)
        return NO_CANDIDATE;
    Bitset *later = bitset_new(range->count);
    bitset_add(later, parent);
    range_add_descendants(range, later);
    size_t oldest = NO_CANDIDATE;
    vec_each (record, &hunt->records)
        if (record->candidate < oldest && bitset_has(later, record->candidate) &&
            record_outcome(record, tracked) ==
                (hunt->settings->find_fix ? OUTCOME_FAIL : OUTCOME_PASS))
            oldest = record->candidate;
    free(later);
    return oldest;
}

static void describe_parent(const Hunt *hunt, const TrackedFailure *tracked, size_t parent,
                            Finding *finding) {
    const Candidates *candidates = hunt->candidates;
    char *label = candidates_label(candidates, parent),
         *words = tally_words(tracked, tally_of(hunt, tracked, parent));
    size_t descendant = words ? NO_CANDIDATE : probed_descendant(hunt, tracked, parent);
    if (words) {
        answer_say(&finding->regression.evidence,
                   str_format(candidates->range ? "Its parent %s %s." : "%s, before it, %s.", label,
                              words));
    } else if (descendant != NO_CANDIDATE) {
        char *later = candidates_label(candidates, descendant);
        words = tally_words(tracked, tally_of(hunt, tracked, descendant));
        answer_say(
            &finding->regression.evidence,
            str_format("Its parent %s is an ancestor of %s, which %s.", label, later, words));
        free(later);
    }
    free(words);
    free(label);
}

void answer_evidence(const Hunt *hunt, const TrackedFailure *tracked, size_t culprit,
                     Finding *finding) {
    char *label = candidates_label(hunt->candidates, culprit),
         *words = tally_words(tracked, tally_of(hunt, tracked, culprit));
    if (words)
        answer_say(&finding->regression.evidence, str_format("%s %s.", label, words));
    for (size_t i = 0; i < candidates_parent_count(hunt->candidates, culprit); i++)
        describe_parent(hunt, tracked, candidates_parent(hunt->candidates, culprit, i), finding);
    free(words);
    free(label);
}
