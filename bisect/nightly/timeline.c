#include "bisect/nightly/timeline.h"

#include "bisect/nightly/moves.h"

static void fill_progress(const Series *series, const StrList *names, Reached needed,
                          uint8_t *timeline) {
    for (size_t run = 0; run < series->runs.count; run++)
        timeline[run] = names->count ? REACHED_END : series->runs.items[run].furthest;
    vec_each (name, names) {
        const StoredCategory *category = map_get(&series->category_by_name, *name);
        for (size_t run = 0; run < series->runs.count; run++) {
            Reached reached = run_reached(&series->runs.items[run], category);
            timeline[run] = reached < timeline[run] ? reached : timeline[run];
        }
    }
    for (uint8_t *seen = timeline; seen < timeline + series->runs.count; seen++)
        *seen = *seen >= needed ? SEEN_PASS : *seen ? SEEN_HIDDEN : SEEN_UNTRIED;
}

/* Marks the runs that the spans cover. A span says nothing of a run that did not try the failure's
 * categories, unless the span began there. With `hides`, the failure is another one's case. */
static void fill_spans(const Series *series, const StoredFailure *failure, bool hides,
                       uint8_t *timeline) {
    size_t run = 0;
    vec_each (span, &failure->spans)
        for (; run < series->runs.count && series->runs.items[run].id < span->end_run; run++) {
            int64_t id = series->runs.items[run].id;
            if (id == span->first_run || (id > span->first_run && timeline[run] != SEEN_UNTRIED))
                timeline[run] = hides ? SEEN_HIDDEN : span->outcome;
        }
}

static const StoredFailure *case_named(const Series *series, const char *category,
                                       const char *name) {
    return map_get(&series->failure_by_key, failure_key_of_case(category, name).hex);
}

/* A finding is not mended while its case is skipped, or fails in another way. */
uint8_t *timeline_of(const Series *series, const StoredFailure *failure) {
    uint8_t *timeline = mem_alloc(series->runs.count + 1, 1);
    fill_progress(series, &failure->categories,
                  failure->stage == STAGE_RUN ? REACHED_END : REACHED_BUILD, timeline);
    if (failure->signature)
        vec_each (category, &failure->categories)
            vec_each (name, &failure->cases) {
                const StoredFailure *own = case_named(series, *category, *name);
                if (own)
                    fill_spans(series, own, true, timeline);
            }
    fill_spans(series, failure, false, timeline);
    return timeline;
}

static bool is_decided(Seen seen) {
    return seen == SEEN_PASS || seen_failing(seen);
}

/* A failure that was mended once, or twice, is not flaky for that. It is when it both passed and
 * failed in one run, when it came and went with nothing changed, or when it keeps coming back. */
static bool is_flaky(const Series *series, const uint8_t *timeline) {
    enum { UNEXPLAINED_TURNS = 2, COMEBACKS = 3 };
    size_t unexplained = 0, comebacks = 0, previous = NO_RUN;
    bool has_failed = false;
    for (size_t run = 0; run < series->runs.count; run++) {
        if (timeline[run] == SEEN_FLAKE)
            return true;
        if (!is_decided(timeline[run]))
            continue;
        bool fails = seen_failing(timeline[run]);
        if (previous != NO_RUN && fails != seen_failing(timeline[previous])) {
            const Circumstances *now = series->runs.items[run].circumstances;
            comebacks += fails && has_failed;
            unexplained += now->compiler_id && now->suite_id &&
                           !moves_between(series->runs.items[previous].circumstances, now);
        }
        if (comebacks >= COMEBACKS || unexplained >= UNEXPLAINED_TURNS)
            return true;
        has_failed |= fails;
        previous = run;
    }
    return false;
}

/* The chance that a test which is still flaky passes its next run. Its rate is not known exactly,
 * so this is averaged over the rates that its failures and runs so far allow. A streak of passes
 * convinces once the product of these chances is small. After a single failure that takes 13
 * passes, for a confidence of 0.99. */
static double chance_of_pass(size_t failures, size_t runs) {
    return (double)(runs - failures + 1) / (double)(runs + 2);
}

static Stretch find_stretch(const Series *series, const uint8_t *timeline, bool flaky,
                            double confidence) {
    Stretch stretch = {NO_RUN, NO_RUN, NO_RUN, .flaky = flaky, .over = true};
    size_t last_pass = NO_RUN;
    double chance_of_streak = 1;
    for (size_t run = 0; run < series->runs.count; run++) {
        if (seen_failing(timeline[run])) {
            if (stretch.over)
                stretch = (Stretch){run, .last_good = last_pass, .flaky = flaky};
            stretch.last_seen = run;
            stretch.failures++;
            stretch.runs++;
            chance_of_streak = 1;
        } else if (timeline[run] == SEEN_PASS) {
            last_pass = run;
            if (stretch.over)
                continue;
            chance_of_streak *= chance_of_pass(stretch.failures, stretch.runs);
            stretch.over = !flaky || chance_of_streak <= 1 - confidence;
            stretch.runs += flaky;
        }
    }
    return stretch;
}

Stretch stretch_of(const Series *series, const uint8_t *timeline, double confidence) {
    return find_stretch(series, timeline, is_flaky(series, timeline), confidence);
}

/* Where the history has not seen the test fail, the entry's own word counts as one failure. */
bool flake_has_stopped(const Series *series, const char *category, const char *name,
                       double confidence) {
    uint8_t *timeline = mem_alloc(series->runs.count + 1, 1);
    StrList names = {0};
    strlist_add(&names, category);
    fill_progress(series, &names, REACHED_END, timeline);
    const StoredFailure *own = name ? case_named(series, category, name) : NULL;
    if (own)
        fill_spans(series, own, false, timeline);
    vec_each_pointer (failure, &series->failures) {
        bool counts =
            !name && failure->stage == STAGE_RUN && strlist_has(&failure->categories, category);
        uint8_t *other = counts ? timeline_of(series, failure) : NULL;
        for (size_t run = 0; other && run < series->runs.count; run++)
            timeline[run] = seen_failing(other[run]) ? SEEN_FAIL : timeline[run];
        free(other);
    }
    Stretch stretch = find_stretch(series, timeline, true, confidence);
    double chance_of_streak = 1;
    for (size_t run = 0, runs = 1; run < series->runs.count; run++)
        if (timeline[run] == SEEN_PASS)
            chance_of_streak *= chance_of_pass(1, runs++);
    strlist_free(&names);
    free(timeline);
    return stretch.first_seen == NO_RUN ? chance_of_streak <= 1 - confidence : stretch.over;
}
