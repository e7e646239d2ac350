/* One probe has the old suite, and one the old compiler. Only when both of them fail is a third
 * needed, to tell whether it is new at all. */
#include "bisect/regression/crossed.h"

#include "base/str.h"
#include "bisect/regression/answer.h"
#include "bisect/regression/next.h"
#include "bisect/regression/probe_batch.h"

enum { OLD_SUITE, OLD_COMPILER, BOTH_OLD, PAIRINGS };

static Outcome outcome_at(const Hunt *hunt, const ProbeRequest *request,
                          const TrackedFailure *tracked) {
    return request->record == SIZE_MAX
               ? OUTCOME_CANCELLED
               : record_outcome(&hunt->records.items[request->record], tracked);
}

static Blame blame_of(const Outcome seen[PAIRINGS]) {
    if (seen[OLD_SUITE] == OUTCOME_PASS && seen[OLD_COMPILER] == OUTCOME_PASS)
        return BLAME_BOTH;
    if (seen[OLD_SUITE] == OUTCOME_PASS && seen[OLD_COMPILER] == OUTCOME_FAIL)
        return BLAME_SUITE;
    if (seen[OLD_SUITE] == OUTCOME_FAIL && seen[OLD_COMPILER] == OUTCOME_PASS)
        return BLAME_COMPILER;
    if (seen[BOTH_OLD] == OUTCOME_FAIL)
        return BLAME_NEITHER;
    bool twice = seen[OLD_SUITE] == OUTCOME_FAIL && seen[OLD_COMPILER] == OUTCOME_FAIL;
    return twice && seen[BOTH_OLD] == OUTCOME_PASS ? BLAME_EITHER : BLAME_UNKNOWN;
}

static void describe_crossed_probes(const ProbeRequest *requests, const Outcome *seen,
                                    Finding *finding) {
    for (size_t pairing = 0; pairing < PAIRINGS; pairing++)
        if (seen[pairing] != OUTCOME_CANCELLED)
            answer_say(&finding->regression.evidence,
                       str_format("The %s suite %s with the %s toolchain %s %s.",
                                  pairing == OLD_COMPILER ? "new" : "old",
                                  commit_short_name(&requests[pairing].point.commit).text,
                                  pairing == OLD_SUITE ? "new" : "old",
                                  requests[pairing].point.prefix,
                                  seen[pairing] == OUTCOME_PASS ? "passes"
                                  : seen[pairing] == OUTCOME_FAIL
                                      ? "fails with this signature"
                                      : "cannot be tested, or fails in another way"));
}

/* A signature shows in a probe if it does at any of its sites. */
static Outcome signature_outcome(const Hunt *hunt, const ProbeRequest *request,
                                 const TrackedFailure *first) {
    Outcome all = outcome_at(hunt, request, first);
    vec_each (tracked, &hunt->failures) {
        Outcome own = outcome_at(hunt, request, *tracked);
        if ((*tracked)->first_alike == first && all != OUTCOME_FAIL && own != OUTCOME_PASS)
            all = own;
    }
    return all;
}

static void conclude(Task *task, Hunt *hunt, const ProbeRequest *requests,
                     const TrackedFailure *tracked) {
    Outcome seen[PAIRINGS];
    for (size_t pairing = 0; pairing < PAIRINGS; pairing++)
        seen[pairing] = signature_outcome(hunt, &requests[pairing], tracked);
    Finding *finding = answer_add_finding(hunt, tracked);
    Blame blame = finding->regression.blame = blame_of(seen);

    if (blame == BLAME_SUITE || blame == BLAME_COMPILER)
        answer_say(&finding->notes,
                   str_format("The %s brought it.", blame == BLAME_SUITE ? "suite" : "compiler"));
    if (blame == BLAME_BOTH)
        answer_say(&finding->notes, str_dup("It takes both the new suite and the new compiler."));
    describe_crossed_probes(requests, seen, finding);
    if (blame == BLAME_NEITHER) {
        finding->regression.already_at_good = FLAG_TRUE;
        result_set_inconclusive(hunt->result, "A failure was there before either moved.");
        return;
    }
    if (blame == BLAME_UNKNOWN && !run_halted(task, hunt->run))
        result_set_inconclusive(hunt->result,
                                "A crossed probe could not be tested, or failed in another way.");
    /* A search of the suite uses the new compiler throughout, and a search of the compiler the new
     * suite. So a search is offered only if its own old end passed in that pairing. */
    if (seen[OLD_SUITE] == OUTCOME_PASS)
        next_in_suite(hunt);
    if (seen[OLD_COMPILER] == OUTCOME_PASS)
        next_in_compiler(task, hunt);
    if (blame == BLAME_EITHER)
        answer_say(&finding->notes,
                   str_dup("Either move is enough; search each with the other side old."));
}

void crossed_findings(Task *task, Hunt *hunt) {
    const Candidates *candidates = hunt->candidates;
    const git_oid *good = &candidates->range->good,
                  *bad = &candidates->range->ids[candidates->count - 1];
    const char *old = candidates->prefixes.items[0], *new = candidates->prefixes.items[1];
    const Point points[PAIRINGS] = {
        {*good, .prefix = new}, {*bad, .prefix = old}, {*good, .prefix = old}};
    FindingRefs sought = tracked_findings(hunt->failures.items, hunt->failures.count);
    ProbeRequest requests[PAIRINGS];
    for (size_t pairing = 0; pairing < PAIRINGS; pairing++)
        requests[pairing] = (ProbeRequest){points[pairing], NO_CANDIDATE,  "crossed",
                                           &sought,         .clean = true, .record = SIZE_MAX};
    progress_phase(hunt->run->progress, "Crossing the suite and the toolchain");
    bool probed = probe_batch(task, hunt, "crossed", requests, BOTH_OLD), survives = false;
    vec_each (tracked, &hunt->failures) {
        vec_each (record, &hunt->records)
            failure_note_others(&(*tracked)->failure, record_observation(record, *tracked));
        survives |= signature_outcome(hunt, &requests[OLD_SUITE], (*tracked)->first_alike) ==
                        OUTCOME_FAIL &&
                    signature_outcome(hunt, &requests[OLD_COMPILER], (*tracked)->first_alike) ==
                        OUTCOME_FAIL;
    }
    if (probed && survives)
        probe_batch(task, hunt, "both old", &requests[BOTH_OLD], 1);
    hunt->result->status = RESULT_ISOLATED;
    vec_each (tracked, &hunt->failures)
        if ((*tracked)->first_alike == *tracked)
            conclude(task, hunt, requests, *tracked);
    vec_free(&sought);
}
