#include "bisect/regression/confirm.h"

#include <math.h>

#include "base/str.h"
#include "bisect/regression/probe_batch.h"

/* When a clean run of a test disagrees with an earlier one, the test may be flaky. This many clean
 * runs have to agree before the earlier workspace is blamed. */
enum { RUNS_AFTER_DISAGREEMENT = 5 };

/* A verdict that an answer rests on. */
typedef struct {
    const TrackedFailure *tracked;
    size_t candidate;
    double rate;
} Premise;

typedef VEC(Premise) Premises;

typedef enum { PREMISE_HOLDS, PREMISE_UNTRIED, PREMISE_CONTRADICTED, PREMISE_FLAKY } PremiseState;

/* How often each of PASS, FAIL and UNKNOWN was seen. */
typedef struct {
    size_t trusted[OUTCOME_UNKNOWN + 1], other[OUTCOME_UNKNOWN + 1];
    bool any_untrusted; /* anywhere in the range */
} Tally;

static Tally tally_of(const Hunt *hunt, const Premise *premise) {
    Tally tally = {0};
    vec_each (record, &hunt->records) {
        tally.any_untrusted |= !record->withdrawn && !record_is_trusted(record);
        Outcome outcome = record->candidate == premise->candidate
                              ? record_outcome(record, premise->tracked)
                              : OUTCOME_CANCELLED;
        if (outcome <= OUTCOME_UNKNOWN)
            (record_is_trusted(record) ? tally.trusted : tally.other)[outcome]++;
    }
    return tally;
}

static PremiseState flaky_state(const Tally *tally, size_t passes_needed) {
    if (!tally->any_untrusted || tally->trusted[OUTCOME_FAIL] || tally->trusted[OUTCOME_UNKNOWN])
        return PREMISE_HOLDS;
    if (tally->trusted[OUTCOME_PASS] < passes_needed)
        return PREMISE_UNTRIED;
    return tally->other[OUTCOME_FAIL] ? PREMISE_CONTRADICTED : PREMISE_HOLDS;
}

static PremiseState state_of(const Hunt *hunt, const Premise *premise) {
    Tally tally = tally_of(hunt, premise);
    if (hunt->flaky)
        return flaky_state(&tally, hunt_passes_needed(hunt, premise->rate));
    if (tally.trusted[OUTCOME_PASS] && tally.trusted[OUTCOME_FAIL])
        return PREMISE_FLAKY;
    size_t runs = 0;
    bool disagrees = false;
    for (size_t outcome = 0; outcome < COUNT_OF(tally.trusted); outcome++) {
        runs += tally.trusted[outcome];
        disagrees |= tally.other[outcome] && !tally.trusted[outcome];
    }
    bool may_be_flaky = premise->tracked->failure.finding->stage == STAGE_RUN &&
                        !tally.trusted[OUTCOME_UNKNOWN] && !tally.other[OUTCOME_UNKNOWN];
    if (!runs || (disagrees && may_be_flaky && runs < RUNS_AFTER_DISAGREEMENT))
        return PREMISE_UNTRIED;
    return disagrees ? PREMISE_CONTRADICTED : PREMISE_HOLDS;
}

/* The newest candidate of an undecided answer that a probe could not judge, or NO_CANDIDATE. */
static size_t newest_untestable(const Hunt *hunt, const TrackedFailure *tracked,
                                const HistoryAnswer *answer) {
    for (size_t left = answer->candidates.count; left--;)
        vec_each (record, &hunt->records)
            if (record->candidate == answer->candidates.items[left] &&
                record_outcome(record, tracked) == OUTCOME_UNKNOWN)
                return record->candidate;
    return NO_CANDIDATE;
}

static void add_premises(Premises *premises, const Hunt *hunt, const TrackedFailure *tracked,
                         const HistoryAnswer *answer) {
    const Candidates *candidates = hunt->candidates;
    IndexList needed = {0};
    if (answer->status == HISTORY_FOUND) {
        vec_push(&needed, answer->culprit);
        for (size_t i = 0; i < candidates_parent_count(candidates, answer->culprit); i++)
            vec_push(&needed, candidates_parent(candidates, answer->culprit, i));
    } else if (answer->status == HISTORY_UNTESTABLE) {
        vec_push(&needed, answer->boundary);
        vec_push(&needed, newest_untestable(hunt, tracked, answer));
    } else if (answer->status != HISTORY_OPEN) {
        vec_push(&needed,
                 answer->status == HISTORY_AT_OLD_END ? answer->boundary : candidates->count - 1);
    }
    vec_each (candidate, &needed)
        if (*candidate != NO_CANDIDATE && !bitset_has(candidates->skipped, *candidate))
            vec_push(premises, (Premise){tracked, *candidate, answer->rate});
    vec_free(&needed);
}

bool answer_is_confirmed(const Hunt *hunt, const TrackedFailure *tracked,
                         const HistoryAnswer *answer) {
    Premises premises = {0};
    add_premises(&premises, hunt, tracked, answer);
    bool confirmed = true;
    vec_each (premise, &premises)
        confirmed = confirmed && state_of(hunt, premise) == PREMISE_HOLDS;
    vec_free(&premises);
    return confirmed;
}

/* One request for each candidate, which looks for all the failures that need it. */
typedef VEC(ProbeRequest) Confirmations;

static void add_request(Confirmations *confirmations, const Hunt *hunt, const Premise *premise) {
    FindingRefs *sought = NULL;
    vec_each (request, confirmations)
        if (request->candidate == premise->candidate)
            sought = (FindingRefs *)request->sought;
    if (!sought) {
        sought = mem_alloc(1, sizeof *sought);
        vec_push(confirmations,
                 (ProbeRequest){candidates_point(hunt->candidates, premise->candidate),
                                premise->candidate, "confirm", sought, .clean = true});
    }
    vec_push(sought, premise->tracked->failure.finding);
}

static void react_to_contradiction(Hunt *hunt, const Premise *premise) {
    char *label = candidates_label(hunt->candidates, premise->candidate);
    if (!hunt->restart) {
        progress_note(hunt->run->progress, "A clean probe of %s disagrees; searching again", label);
        result_add_note(hunt->result,
                        "A clean probe of %s disagreed with an earlier one, so the search went on "
                        "with clean probes only.",
                        label);
    }
    hunt_distrust(hunt);
    free(label);
}

/* Returns whether it probed anything. */
static bool probe_untried(Task *task, Hunt *hunt, const Premises *premises) {
    Confirmations confirmations = {0};
    vec_each (premise, premises) {
        PremiseState state = hunt->restart ? PREMISE_HOLDS : state_of(hunt, premise);
        if (state == PREMISE_UNTRIED)
            add_request(&confirmations, hunt, premise);
        else if (state == PREMISE_CONTRADICTED)
            react_to_contradiction(hunt, premise);
        else if (state == PREMISE_FLAKY)
            hunt_turn_flaky(hunt);
    }
    bool probed = confirmations.count && !hunt->restart &&
                  probe_batch(task, hunt, NULL, confirmations.items, confirmations.count);
    vec_each (request, &confirmations) {
        vec_free((FindingRefs *)request->sought);
        free((void *)request->sought);
    }
    vec_free(&confirmations);
    return probed;
}

bool confirm_answers(Task *task, Hunt *hunt) {
    Premises premises = {0};
    vec_each_pointer (tracked, &hunt->numbered) {
        HistoryAnswer answer = history_search_answer(hunt->search, tracked->number);
        add_premises(&premises, hunt, tracked, &answer);
        history_answer_free(&answer);
    }
    bool probed = false;
    while (probe_untried(task, hunt, &premises))
        probed = true;
    vec_free(&premises);
    return probed;
}

/* What a probe in a reused workspace costs, as a share of a clean one. */
static double share_of_clean_cost(const Hunt *hunt) {
    static const double UNTIL_MEASURED = 0.6;
    double seconds[2] = {0}, counts[2] = {0};
    vec_each (record, &hunt->records) {
        bool clean = details_of(&record->verdict)->clean;
        seconds[clean] += record->finds_failures ? 0 : record->verdict.seconds;
        counts[clean] += !record->finds_failures;
    }
    if (seconds[true] <= 0 || seconds[false] <= 0)
        return UNTIL_MEASURED;
    return seconds[false] / counts[false] / (seconds[true] / counts[true]);
}

bool confirm_in_advance(const Hunt *hunt, const HistoryProbe *probe) {
    /* Times are noisy, and wiping a workspace also slows the probes after it. */
    static const double LEAST_CHANCE = 0.25;
    double chance = 0;
    vec_each (number, &probe->failures)
        chance = fmax(chance,
                      history_search_chance_at_boundary(hunt->search, *number, probe->candidate));
    return chance >= fmax(LEAST_CHANCE, 1 - share_of_clean_cost(hunt));
}
