/* Each probe takes back one of the two moves. Only when the failure survives both is a third
 * needed, to tell whether it is new at all. */
#include "bisect/regression/crossed.h"

#include "base/str.h"
#include "bisect/regression/answer.h"
#include "bisect/regression/next.h"
#include "bisect/regression/probe_batch.h"
#include "bisect/regression/search.h"
#include "bisect/result/result.h"

enum { OLD_SUITE, OLD_COMPILER, BOTH_OLD, CORNERS };

static Outcome outcome_at(const Trace *trace, const Ask *ask, const Lead *lead) {
    return ask->record == SIZE_MAX ? OUTCOME_CANCELLED
                                   : record_outcome(&trace->records.items[ask->record], lead);
}

static const char *blame_of(const Outcome seen[CORNERS]) {
    if (seen[OLD_SUITE] == OUTCOME_PASS && seen[OLD_COMPILER] == OUTCOME_PASS)
        return "both";
    if (seen[OLD_SUITE] == OUTCOME_PASS && seen[OLD_COMPILER] == OUTCOME_FAIL)
        return "suite";
    if (seen[OLD_SUITE] == OUTCOME_FAIL && seen[OLD_COMPILER] == OUTCOME_PASS)
        return "compiler";
    if (seen[BOTH_OLD] == OUTCOME_FAIL)
        return "neither";
    bool twice = seen[OLD_SUITE] == OUTCOME_FAIL && seen[OLD_COMPILER] == OUTCOME_FAIL;
    return twice && seen[BOTH_OLD] == OUTCOME_PASS ? "either" : "unknown";
}

static void tell_of_corners(const Ask *asks, const Outcome *seen, cJSON *finding) {
    for (size_t corner = 0; corner < CORNERS; corner++)
        if (seen[corner] != OUTCOME_CANCELLED)
            answer_say(finding, "evidence",
                       str_format("The %s suite %s with the %s toolchain %s %s.",
                                  corner == OLD_COMPILER ? "new" : "old",
                                  commit_short_name(&asks[corner].point.commit).text,
                                  corner == OLD_SUITE ? "new" : "old", asks[corner].point.prefix,
                                  seen[corner] == OUTCOME_PASS ? "passes"
                                  : seen[corner] == OUTCOME_FAIL
                                      ? "fails with this signature"
                                      : "cannot be tested, or fails in another way"));
}

/* A signature shows at a corner if it does at any of its sites. */
static Outcome signature_outcome(const Trace *trace, const Ask *ask, const Lead *first) {
    Outcome all = outcome_at(trace, ask, first);
    vec_each (lead, &trace->leads) {
        Outcome own = outcome_at(trace, ask, *lead);
        if (trace_first_alike(trace, *lead) == first && all != OUTCOME_FAIL && own != OUTCOME_PASS)
            all = own;
    }
    return all;
}

static void conclude(Task *task, Trace *trace, const Ask *asks, const Lead *lead) {
    Outcome seen[CORNERS];
    for (size_t corner = 0; corner < CORNERS; corner++)
        seen[corner] = signature_outcome(trace, &asks[corner], lead);
    cJSON *finding = answer_add_finding(trace, lead);
    const char *blame = blame_of(seen);
    json_set_text(finding, "blame", blame);
    if (str_equal(blame, "suite") || str_equal(blame, "compiler"))
        answer_say(finding, "notes", str_format("The %s brought it.", blame));
    if (str_equal(blame, "both"))
        answer_say(finding, "notes", str_dup("It takes both the new suite and the new compiler."));
    tell_of_corners(asks, seen, finding);
    if (str_equal(blame, "neither")) {
        json_set_flag(finding, "already_at_good", true);
        result_set_inconclusive(trace->result, "A failure was there before either moved.");
        return;
    }
    if (str_equal(blame, "unknown") && !run_halted(task, trace->run))
        result_set_inconclusive(trace->result,
                                "A crossed probe could not be tested, or failed in another way.");
    /* Each search keeps the other side new, so it needs a pass with its own side old. */
    if (seen[OLD_SUITE] == OUTCOME_PASS)
        next_in_suite(trace);
    if (seen[OLD_COMPILER] == OUTCOME_PASS)
        next_in_compiler(task, trace);
    if (str_equal(blame, "either"))
        answer_say(finding, "notes",
                   str_dup("Either move is enough; search each with the other side old."));
}

void crossed_findings(Task *task, Trace *trace) {
    const Subject *subject = trace->subject;
    const git_oid *good = &subject->range->good, *bad = &subject->range->ids[subject->count - 1];
    const char *old = subject->prefixes.items[0], *new = subject->prefixes.items[1];
    const Point points[CORNERS] = {
        {*good, .prefix = new}, {*bad, .prefix = old}, {*good, .prefix = old}};
    cJSON *sought = search_sought(trace->leads.items, trace->leads.count);
    Ask asks[CORNERS];
    for (size_t corner = 0; corner < CORNERS; corner++)
        asks[corner] = (Ask){points[corner], NO_CANDIDATE, "crossed", sought, .record = SIZE_MAX};
    progress_phase(trace->run->progress, "Crossing the suite and the toolchain");
    bool asked = ask_all(task, trace, "crossed", asks, BOTH_OLD), survives = false;
    vec_each (lead, &trace->leads) {
        vec_each (record, &trace->records)
            failure_meet_companions(&(*lead)->failure, record_sighting(record, *lead));
        survives |= signature_outcome(trace, &asks[OLD_SUITE], trace_first_alike(trace, *lead)) ==
                        OUTCOME_FAIL &&
                    signature_outcome(trace, &asks[OLD_COMPILER],
                                      trace_first_alike(trace, *lead)) == OUTCOME_FAIL;
    }
    if (asked && survives)
        ask_all(task, trace, "both old", &asks[BOTH_OLD], 1);
    json_set_text(trace->result, "status", "isolated");
    vec_each (lead, &trace->leads)
        if (trace_first_alike(trace, *lead) == *lead)
            conclude(task, trace, asks, *lead);
    cJSON_Delete(sought);
}
