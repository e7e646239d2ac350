#include "bisect/probe/resume.h"

/* What a resumed run spends at most on passes that it has no reason to doubt. The share leaves
 * each run of a --budget time to get further than the last. */
static const double MOST_REPEATED_SECONDS = 60, MOST_REPEATED_SHARE = 0.25;
/* Starting a test costs about this much, however quick it is. */
static const double START_SECONDS = 0.01;

typedef VEC(UnitRecord *) UnitRecords;

/* Nobody is blamed on an old failure whose inputs cannot be seen: people stop a run to mend just
 * such things. After a spent budget a hang stands, since seeing it again could spend every night.
 */
static bool must_be_seen_again(const Run *run, const UnitRecord *unit) {
    if (run->follows_budget && finding_is(findings_first(&unit->findings), "timeout"))
        return false;
    return unit->headers_unknown || findings_failed_at_run(&unit->findings);
}

static bool is_old_pass(const UnitRecord *unit) {
    return unit->recalled && unit->finished && !unit->findings.count;
}

static int quickest_first(const void *left, const void *right) {
    const UnitRecord *one = *(UnitRecord *const *)left, *other = *(UnitRecord *const *)right;
    if (one->test_seconds != other->test_seconds)
        return one->test_seconds < other->test_seconds ? -1 : 1;
    return (one > other) - (one < other);
}

static UnitRecords old_passes(const ProbeRecord *record) {
    UnitRecords passes = {0};
    for (size_t unit = 0; unit < record->suite->units.count; unit++)
        if (is_old_pass(&record->units[unit]))
            vec_push(&passes, &record->units[unit]);
    if (passes.count)
        qsort(passes.items, passes.count, sizeof(UnitRecord *), quickest_first);
    return passes;
}

static void forget_doubted_and_quick_passes(ProbeRecord *record, const Bitset *doubted) {
    double budget = record->run->settings->budget;
    double left = budget > 0 ? fmin(MOST_REPEATED_SECONDS, budget * MOST_REPEATED_SHARE)
                             : MOST_REPEATED_SECONDS;
    UnitRecords passes = old_passes(record);
    vec_each_pointer (unit, &passes) {
        bool timed = unit->test_seconds > 0; /* lit tells the times only as it ends */
        left -= timed ? unit->test_seconds + START_SECONDS : 0;
        if ((timed && left >= 0) ||
            (doubted && bitset_has(doubted, (size_t)(unit - record->units))))
            unit_record_clear(unit);
    }
    vec_free(&passes);
}

void resume_skip_judged(ProbeRecord *record, const SurveyPlan *plan, Bitset *units,
                        Bitset *left_out) {
    size_t before = bitset_count(units);
    record_recall_units(record, units);
    if (plan->run)
        forget_doubted_and_quick_passes(record, plan->doubted);
    for (size_t unit = 0; unit < units->size; unit++) {
        UnitRecord *own = &record->units[unit];
        if (must_be_seen_again(record->run, own))
            unit_record_clear(own);
        if (own->finished)
            bitset_remove(units, unit);
        if (own->findings.count)
            bitset_add(left_out, unit);
    }
    if (before > bitset_count(units))
        progress_note(record->run->progress,
                      "resuming: %zu of %zu are judged already (--fresh starts over)",
                      before - bitset_count(units), before);
}

void resume_choose_canaries(const ProbeRecord *record, bool only_quickest, Bitset *units) {
    bool failed = false;
    for (size_t unit = 0; unit < units->size; unit++)
        failed |=
            !record->units[unit].recalled && findings_failed_at_run(&record->units[unit].findings);
    UnitRecords passes = failed ? old_passes(record) : (UnitRecords){0};
    for (size_t i = 0; i < passes.count && (!i || !only_quickest); i++)
        bitset_add(units, (size_t)(passes.items[i] - record->units));
    vec_free(&passes);
}
