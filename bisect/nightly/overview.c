#include "bisect/nightly/overview.h"

#include "base/json.h"
#include "base/str.h"
#include "base/version.h"
#include "bisect/nightly/moves.h"
#include "bisect/nightly/run_history.h"

const char *const STANDING_NAMES[] = {NULL, "failing", "flaky", "expected", "untried", "mended"};

static const Field FAILURE_FIELDS[] = {
    {FIELD(OverviewFailure, configuration, TEXT)},
    {FIELD(OverviewFailure, standing, ENUM), FIELD_NAMES(STANDING_NAMES)},
    {FIELD(OverviewFailure, finding, INLINE), .type = &FINDING_TYPE},
    {FIELD(OverviewFailure, last_seen, STRUCT), .type = &PAST_RUN_TYPE},
    {FIELD(OverviewFailure, failures, COUNT)},
    {FIELD(OverviewFailure, runs, COUNT)},
    {FIELD(OverviewFailure, recent, TEXT)},
    {FIELD(OverviewFailure, also_fails, TEXTS)},
    {FIELD(OverviewFailure, folded, FLAG)},
};
static const StructType FAILURE_TYPE = STRUCT_TYPE(OverviewFailure, FAILURE_FIELDS);

static const Field RUN_FIELDS[] = {
    {FIELD(OverviewRun, configuration, TEXT)},
    {FIELD(OverviewRun, shown, INLINE), .type = &PAST_RUN_TYPE},
    {FIELD(OverviewRun, command, TEXT)},
    {FIELD(OverviewRun, status, TEXT)},
    {FIELD(OverviewRun, seconds, NUMBER), .always = true},
    {FIELD(OverviewRun, night, COUNT)},
    {FIELD(OverviewRun, compiler_changed, FLAG)},
    {FIELD(OverviewRun, driver_changed, FLAG)},
    {FIELD(OverviewRun, changes, TEXTS)},
};
static const StructType RUN_TYPE = STRUCT_TYPE(OverviewRun, RUN_FIELDS);

static const Field OVERVIEW_FIELDS[] = {
    {FIELD(Overview, format, COUNT)},
    {FIELD(Overview, version, TEXT)},
    {FIELD(Overview, command, TEXT)},
    {FIELD(Overview, findings, LIST), .type = &FAILURE_TYPE, .always = true},
    {FIELD(Overview, runs, LIST), .type = &RUN_TYPE, .always = true},
};
static const StructType OVERVIEW_TYPE = STRUCT_TYPE(Overview, OVERVIEW_FIELDS);

static PastRun *shown_run(const Series *series, size_t run) {
    return run == NO_RUN
               ? NULL
               : struct_copy(&PAST_RUN_TYPE, series->runs.items[run].circumstances->shown);
}

/* A run that only built saw no driver, so each is compared with the last run that saw one. */
static void add_runs(Overview *overview, const Series *series) {
    const Circumstances *built = NULL, *ran = NULL;
    vec_each (stored, &series->runs) {
        const Circumstances *now = stored->circumstances;
        PastRun *shown = struct_copy(&PAST_RUN_TYPE, now->shown);
        OverviewRun *run = mem_alloc(1, sizeof *run);
        *run = (OverviewRun){str_dup(series->name),      *shown,
                             str_dup(stored->command),   str_dup(stored->status),
                             .seconds = stored->seconds, .night = stored->night + 1};
        free(shown);
        run->compiler_changed = built && moves_between(built, now) & MOVED_COMPILER;
        unsigned at_run_time = ran ? moves_between(ran, now) & (MOVED_DRIVER | MOVED_DEVICE) : 0;
        run->driver_changed = at_run_time != 0;
        if (run->compiler_changed)
            moves_describe(built, now, MOVED_COMPILER, &run->changes);
        if (at_run_time)
            moves_describe(ran, now, at_run_time, &run->changes);
        built = now->compiler_id ? now : built;
        ran = now->driver_id ? now : ran;
        vec_push(&overview->runs, run);
    }
}

static Standing standing_of(const Series *series, const uint8_t *timeline, const Stretch *stretch) {
    if (stretch->over)
        return STANDING_MENDED;
    if (stretch->flaky)
        return STANDING_FLAKY;
    bool current = stretch->last_seen >= series_latest_nights(series, 1);
    return !current                                        ? STANDING_UNTRIED
           : timeline[stretch->last_seen] == SEEN_EXPECTED ? STANDING_EXPECTED
                                                           : STANDING_FAILING;
}

/* A night shows the most that any of its shards saw. */
static char *recent_letters(const Series *series, const uint8_t *timeline) {
    char *letters = mem_alloc(RECENT_NIGHTS + 1, 1);
    size_t first = series_latest_nights(series, RECENT_NIGHTS);
    for (size_t run = first, most = 0; run < series->runs.count; run++) {
        char *letter = &letters[series->runs.items[run].night - series->runs.items[first].night];
        most = *letter && most > timeline[run] ? most : timeline[run];
        *letter = SEEN_LETTERS[most];
    }
    return letters;
}

static OverviewFailure *describe_failure(const Series *series, const StoredFailure *stored,
                                         const uint8_t *timeline, const Stretch *stretch) {
    OverviewFailure *failure = mem_alloc(1, sizeof *failure);
    *failure = (OverviewFailure){str_dup(series->name),
                                 standing_of(series, timeline, stretch),
                                 {.class = str_dup(stored->class),
                                  .message = str_dup(stored->message),
                                  .signature = str_dup(stored->signature),
                                  .stage = stored->stage,
                                  .first_seen = shown_run(series, stretch->first_seen),
                                  .last_good = shown_run(series, stretch->last_good)},
                                 shown_run(series, stretch->last_seen),
                                 stretch->failures,
                                 stretch->runs,
                                 .recent = recent_letters(series, timeline)};
    strlist_add_all(&failure->finding.categories, &stored->categories);
    strlist_add_all(&failure->finding.cases, &stored->cases);
    if (stretch->flaky && stretch->failures < stretch->runs)
        finding_set_flaky(&failure->finding, stretch->failures, stretch->runs);
    const Finding *explanation = explanation_of(series, stored, stretch);
    if (explanation)
        explanation_apply(explanation, &failure->finding);
    return failure;
}

static Map cases_of_findings(const Series *series) {
    Map named = {0};
    vec_each_pointer (failure, &series->failures)
        if (failure->signature)
            vec_each (category, &failure->categories)
                vec_each (name, &failure->cases)
                    map_put(&named, failure_key_of_case(*category, *name).hex, failure);
    return named;
}

/* A case that a finding names gets no row of its own, unless it has also failed without one. */
static bool deserves_row(const StoredFailure *failure, const Map *named) {
    bool fails = false, without_finding = false;
    vec_each (span, &failure->spans) {
        fails |= seen_failing(span->outcome);
        without_finding |= span->outcome == SEEN_EXPECTED || span->outcome == SEEN_FLAKE;
    }
    return without_finding || (fails && !map_get(named, failure->key));
}

static const char *first_of(const StrList *list) {
    return list->count ? list->items[0] : "";
}

static int by_urgency(const void *left, const void *right) {
    const OverviewFailure *a = *(OverviewFailure *const *)left,
                          *b = *(OverviewFailure *const *)right;
    int order = (int)a->standing - (int)b->standing;
    order = order ? order : strcmp(b->last_seen->date, a->last_seen->date);
    order = order ? order : strcmp(b->finding.first_seen->date, a->finding.first_seen->date);
    order =
        order ? order : strcmp(first_of(&a->finding.categories), first_of(&b->finding.categories));
    return order ? order : strcmp(first_of(&a->finding.cases), first_of(&b->finding.cases));
}

/* Of all that a report says of a failure, but for its category. */
static Digest story_of(const OverviewFailure *failure) {
    const Finding *finding = &failure->finding;
    Digester digester = {0};
    DIGEST_ADD(&digester, key_text(finding->signature), key_text(finding->message),
               key_number(failure->standing), key_text(failure->recent),
               key_text(finding->first_seen->date), key_text(finding->regression.commit));
    return digester_finish(&digester);
}

static void fold_build_failures(Overview *overview, size_t first) {
    Map stories = {0};
    for (size_t i = first; i < overview->findings.count; i++) {
        OverviewFailure *failure = overview->findings.items[i];
        if (failure->finding.stage == STAGE_RUN || failure->finding.categories.count != 1)
            continue;
        Digest story = story_of(failure);
        OverviewFailure *shown = map_get(&stories, story.hex);
        failure->folded = shown != NULL;
        if (shown)
            strlist_add_all(&shown->also_fails, &failure->finding.categories);
        else
            map_put(&stories, story.hex, failure);
    }
    map_free(&stories, NULL);
}

static void add_failures(Overview *overview, const Series *series, double confidence) {
    size_t first = overview->findings.count;
    Map named = cases_of_findings(series);
    vec_each_pointer (stored, &series->failures) {
        if (!deserves_row(stored, &named))
            continue;
        uint8_t *timeline = timeline_of(series, stored);
        Stretch stretch = stretch_of(series, timeline, confidence);
        if (stretch.first_seen != NO_RUN)
            vec_push(&overview->findings, describe_failure(series, stored, timeline, &stretch));
        free(timeline);
    }
    if (overview->findings.count > first)
        qsort(overview->findings.items + first, overview->findings.count - first,
              sizeof(OverviewFailure *), by_urgency);
    fold_build_failures(overview, first);
    map_free(&named, NULL);
}

/* Suites of different kinds may have been given the same options. */
static void make_name_unique(Series *series, Map *names) {
    if (map_put(names, series->name, names))
        str_set(&series->name, str_format("%s (%lld)", series->name, (long long)series->id));
}

Overview *overview_read(Store *store, const char *configuration, double confidence, Error *error) {
    Overview *overview = mem_alloc(1, sizeof *overview);
    *overview =
        (Overview){RESULT_FORMAT, str_dup(CTSBISECT_VERSION), .command = str_dup("history")};
    Map names = {0};
    store_begin(store, STORE_READ);
    Rows *rows =
        STORE_QUERY(store, "SELECT id FROM series WHERE name = coalesce(?, name) ORDER BY name, id",
                    SQL_TEXT(configuration));
    while (store_next(store, rows)) {
        Series series = series_load(store, row_integer(rows, 0), CASES_RECENT);
        make_name_unique(&series, &names);
        add_runs(overview, &series);
        add_failures(overview, &series, confidence);
        series_free(&series);
    }
    map_free(&names, NULL);
    if (store_end(store, error))
        return overview;
    overview_free(overview);
    return NULL;
}

void overview_free(Overview *overview) {
    struct_free(&OVERVIEW_TYPE, overview);
}

OverviewParts overview_parts(const Overview *overview) {
    OverviewParts parts = {0};
    for (size_t run = 0, failure = 0; run < overview->runs.count;) {
        OverviewPart part = {overview->runs.items[run]->configuration,
                             overview->findings.count ? overview->findings.items + failure : NULL,
                             .runs = overview->runs.items + run};
        for (; run < overview->runs.count &&
               str_equal(overview->runs.items[run]->configuration, part.name);
             run++)
            part.run_count++;
        for (; failure < overview->findings.count &&
               str_equal(overview->findings.items[failure]->configuration, part.name);
             failure++)
            part.failure_count++;
        vec_push(&parts, part);
    }
    return parts;
}

char *overview_json(const Overview *overview) {
    cJSON *json = struct_to_json(&OVERVIEW_TYPE, overview);
    char *text = json_pretty(json);
    cJSON_Delete(json);
    return text;
}
