#include "bisect/nightly/record.h"

#include <math.h>

#include "base/json.h"
#include "base/str.h"
#include "bisect/nightly/timeline.h"
#include "bisect/report/paths.h"
#include "bisect/result/query.h"
#include "classify/classify.h"

enum { LONGEST_MESSAGE = 500 };

/* A failure that this run saw. It borrows from the result. */
typedef struct {
    Digest key;
    Seen outcome;
    Stage stage;
    const char *class, *message, *signature;
    char *categories, *cases; /* owned, one a line */
} Sighting;

typedef struct {
    Store *store;
    const Result *result;
    Series series;
    StoredRun run;
    VEC(Sighting) sightings;
    Map seen; /* the keys of the sightings */
} Recording;

static void add_sighting(Recording *recording, Sighting sighting) {
    if (!map_put(&recording->seen, sighting.key.hex, recording)) {
        vec_push(&recording->sightings, sighting);
        return;
    }
    free(sighting.categories);
    free(sighting.cases);
}

static void add_finding(Recording *recording, const Finding *finding) {
    const StrList *categories =
        finding->categories.count ? &finding->categories : &finding->affected;
    add_sighting(recording,
                 (Sighting){failure_key_of_finding(finding),
                            finding->flaky ? SEEN_FLAKE : SEEN_FAIL, finding->stage, finding->class,
                            finding->message, finding_identity(finding),
                            strlist_join(categories, "\n"), strlist_join(&finding->cases, "\n")});
}

static void add_case(Recording *recording, const CaseResult *test) {
    Seen outcome = test->status == CASE_FLAKE  ? SEEN_FLAKE
                   : !case_result_failed(test) ? SEEN_SKIP
                   : test->expected            ? SEEN_EXPECTED
                                               : SEEN_FAIL;
    add_sighting(recording,
                 (Sighting){failure_key_of_case(test->category, test->name), outcome, STAGE_RUN,
                            test->class, outcome == SEEN_SKIP ? NULL : test->message, NULL,
                            str_dup(str_or(test->category, "")), str_dup(str_or(test->name, ""))});
}

/* A case that the gate did not start has not passed. Its path is CATEGORY/NAME, and either part may
 * hold a slash. */
static void add_unstarted_cases(Recording *recording) {
    Map categories = categories_by_name(recording->result);
    vec_each_pointer (path, &recording->result->not_started)
        for (size_t length = strlen(path); length; length--) {
            char *category = strchr("/", path[length]) ? str_slice(path, length) : NULL;
            if (category && map_get(&categories, category))
                add_case(recording, &(CaseResult){category, path[length] ? path + length + 1 : path,
                                                  .status = CASE_SKIP});
            free(category);
        }
    map_free(&categories, NULL);
}

/* A broken machine says nothing about the suite, so it is not remembered. */
static void gather_sightings(Recording *recording) {
    const Result *result = recording->result;
    vec_each_pointer (finding, &result->findings)
        if (!class_blames_machine(str_or(finding->class, "")))
            add_finding(recording, finding);
    vec_each_pointer (test, &result->cases)
        if (!class_blames_machine(str_or(test->class, "")))
            add_case(recording, test);
    add_unstarted_cases(recording);
    vec_each_pointer (category, &result->categories)
        if (category->flaky && category->status == CATEGORY_PASSED)
            add_sighting(recording, (Sighting){failure_key_of_one_off(category->name), SEEN_FLAKE,
                                               STAGE_RUN, "test-failure",
                                               "It failed once, and passed when it was run again.",
                                               "one-off", str_dup(category->name), str_dup("")});
}

/* A program whose failures are all confined to cases has judged its other cases. */
static Reached reached_despite(const Recording *recording, const char *category,
                               const Finding *finding) {
    if (finding->stage != STAGE_RUN)
        return REACHED_TRIAL;
    bool confined = finding->cases.count > 0;
    vec_each (name, &finding->cases)
        confined = confined && map_get(&recording->seen, failure_key_of_case(category, *name).hex);
    return confined ? REACHED_END : REACHED_BUILD;
}

static Reached reached_by(const Recording *recording, const Category *category,
                          const FindingRefs *findings) {
    if (category->status == CATEGORY_SKIPPED)
        return REACHED_BUILD;
    if (category->status == CATEGORY_PASSED)
        return recording->result->ran == FLAG_TRUE ? REACHED_END : REACHED_BUILD;
    if (category->status != CATEGORY_FAILED || !findings)
        return category->build_timed || category->status == CATEGORY_CONFLICTS ? REACHED_TRIAL
                                                                               : REACHED_NOTHING;
    Reached reached = REACHED_END;
    vec_each_pointer (finding, findings) {
        Reached own = reached_despite(recording, category->name, finding);
        reached = own < reached ? own : reached;
    }
    return reached;
}

static StoredCategory *stored_category(Series *series, const char *name) {
    StoredCategory *category = map_get(&series->category_by_name, name);
    if (category)
        return category;
    category = mem_alloc(1, sizeof *category);
    *category = (StoredCategory){str_dup(name), series->categories.count, .build_seconds = -1};
    for (size_t run = series->runs.count; run-- && !category->last_without;)
        if (series->runs.items[run].furthest != REACHED_NOTHING)
            category->last_without = series->runs.items[run].id;
    vec_push(&series->categories, category);
    map_put(&series->category_by_name, name, category);
    return category;
}

/* A step that failed or was reused took less than it usually does, so its time is not taken. */
static void record_costs(Recording *recording, StoredCategory *stored, const Category *category,
                         Reached reached) {
    static const double NOTABLE_CHANGE = 0.1;
    double build = reached >= REACHED_BUILD && category->build_seconds > 0
                       ? category->build_seconds
                       : fmax(stored->build_seconds, 0);
    double test = reached == REACHED_END && category->test_seconds > 0 ? category->test_seconds
                                                                       : stored->test_seconds;
    if (fabs(build - stored->build_seconds) + fabs(test - stored->test_seconds) >
        (build + test) * NOTABLE_CHANGE)
        STORE_EXECUTE(recording->store,
                      "INSERT INTO categories (series, position, name, build_seconds, "
                      "test_seconds, last_without) "
                      "VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (series, position) "
                      "DO UPDATE SET build_seconds = ?4, test_seconds = ?5",
                      SQL_INTEGER(recording->series.id), SQL_INTEGER(stored->position),
                      SQL_TEXT(stored->name), SQL_REAL(build), SQL_REAL(test),
                      SQL_INTEGER(stored->last_without));
}

static void record_categories(Recording *recording) {
    const Result *result = recording->result;
    StoredRun *run = &recording->run;
    Map findings = findings_by_category(result);
    run->progress =
        mem_alloc((recording->series.categories.count + result->categories.count) / 4 + 1, 1);
    vec_each_pointer (category, &result->categories) {
        Reached reached = reached_by(recording, category, map_get(&findings, category->name));
        if (!category->name)
            continue;
        StoredCategory *stored = stored_category(&recording->series, category->name);
        run->progress[stored->position / 4] |= reached << stored->position % 4 * 2;
        run->furthest = reached > run->furthest ? reached : run->furthest;
        record_costs(recording, stored, category, reached);
    }
    run->progress_size = recording->series.categories.count / 4 + 1;
    if (!result->categories.count && result->verified)
        run->furthest = REACHED_END;
    else if (!run->furthest && recording->sightings.count)
        run->furthest = REACHED_TRIAL;
    findings_by_category_free(&findings);
}

static void insert_run(Recording *recording, const Circumstances *circumstances) {
    const Result *result = recording->result;
    StoredRun *run = &recording->run;
    cJSON *json = struct_to_json(&CIRCUMSTANCES_TYPE, circumstances);
    char *text = json_line(json);
    run->id = STORE_EXECUTE(
        recording->store,
        "INSERT INTO runs (series, command, status, seconds, shard, shard_count, circumstances, "
        "progress, furthest) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        SQL_INTEGER(recording->series.id), SQL_TEXT(str_or(result->command, "")),
        SQL_TEXT(result->status == RESULT_CLEAN      ? "clean"
                 : result->status == RESULT_ISOLATED ? "isolated"
                                                     : "inconclusive"),
        SQL_REAL(result->seconds), SQL_INTEGER(result->shard ? result->shard->index : 1),
        SQL_INTEGER(result->shard ? result->shard->count : 1), SQL_TEXT(str_trim(text)),
        SQL_BLOB(run->progress, run->progress_size), SQL_INTEGER(run->furthest));
    free(text);
    cJSON_Delete(json);
}

static const Span *open_span(const StoredFailure *failure) {
    const Span *last =
        failure && failure->spans.count ? &failure->spans.items[failure->spans.count - 1] : NULL;
    return last && last->end_run == STILL_OPEN ? last : NULL;
}

static void close_span(Recording *recording, const StoredFailure *failure) {
    STORE_EXECUTE(recording->store,
                  "UPDATE spans SET end_run = ? WHERE failure = ? AND first_run = ?",
                  SQL_INTEGER(recording->run.id), SQL_INTEGER(failure->id),
                  SQL_INTEGER(open_span(failure)->first_run));
}

static bool was_tried(const Recording *recording, const StoredFailure *failure) {
    bool tried = recording->run.furthest != REACHED_NOTHING;
    vec_each (name, &failure->categories)
        tried = tried &&
                run_reached(&recording->run, map_get(&recording->series.category_by_name, *name));
    return tried;
}

static int64_t describe_failure(Recording *recording, const Sighting *sighting) {
    char *message = str_dup(sighting->message);
    paths_shorten_message(&message, recording->result->suite);
    if (message)
        str_set(&message, str_format("%.*s", LONGEST_MESSAGE, message));
    int64_t id = STORE_EXECUTE(
        recording->store,
        "INSERT INTO failures (series, key, stage, class, message, signature, categories, cases) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (series, key) DO UPDATE SET "
        "class = coalesce(?4, class), message = coalesce(?5, message), categories = ?7, cases = ?8 "
        "RETURNING id",
        SQL_INTEGER(recording->series.id), SQL_TEXT(sighting->key.hex),
        SQL_TEXT(stage_name(sighting->stage)), SQL_TEXT(sighting->class), SQL_TEXT(message),
        SQL_TEXT(sighting->signature), SQL_TEXT(sighting->categories), SQL_TEXT(sighting->cases));
    free(message);
    return id;
}

static void record_spans(Recording *recording) {
    vec_each_pointer (failure, &recording->series.failures)
        if (open_span(failure) && !map_get(&recording->seen, failure->key) &&
            was_tried(recording, failure))
            close_span(recording, failure);
    vec_each (sighting, &recording->sightings) {
        const StoredFailure *known = map_get(&recording->series.failure_by_key, sighting->key.hex);
        const Span *span = open_span(known);
        if (span && span->outcome == sighting->outcome && was_tried(recording, known))
            continue;
        if (span)
            close_span(recording, known);
        STORE_EXECUTE(recording->store, "INSERT INTO spans VALUES (?, ?, NULL, ?)",
                      SQL_INTEGER(describe_failure(recording, sighting)),
                      SQL_INTEGER(recording->run.id), SQL_INTEGER(sighting->outcome));
    }
}

/* All shards of a night must come to one partition, though some start after others have finished.
 * So the costs that they divide by change only when every shard has reported. */
static void refresh_shard_costs(Recording *recording) {
    const Shard *shard = recording->result->shard;
    StoreValue series = SQL_INTEGER(recording->series.id);
    if (shard &&
        (size_t)STORE_EXECUTE(recording->store,
                              "SELECT count(DISTINCT shard) FROM runs WHERE series = ?1 AND "
                              "shard_count = ?2 AND "
                              "id > (SELECT balanced_at FROM series WHERE id = ?1)",
                              series, SQL_INTEGER(shard->count)) < shard->count)
        return;
    STORE_EXECUTE(recording->store,
                  "UPDATE categories SET shard_seconds = build_seconds + test_seconds "
                  "WHERE series = ? AND shard_seconds != build_seconds + test_seconds",
                  series);
    STORE_EXECUTE(recording->store, "UPDATE series SET balanced_at = ? WHERE id = ?",
                  SQL_INTEGER(recording->run.id), series);
}

/* Of the runs before the latest NIGHTS_KEPT, only the first and the last good run of each lasting
 * failure stay. */
static void thin(Store *store, const Series *series, double confidence) {
    size_t old = series_latest_nights(series, NIGHTS_KEPT);
    if (!old)
        return;
    bool *kept = mem_alloc(series->runs.count, sizeof *kept);
    vec_each_pointer (failure, &series->failures) {
        uint8_t *timeline = open_span(failure) ? timeline_of(series, failure) : NULL;
        Stretch stretch =
            timeline ? stretch_of(series, timeline, confidence) : (Stretch){.over = true};
        if (!stretch.over)
            kept[stretch.first_seen] = true;
        if (!stretch.over && stretch.last_good != NO_RUN)
            kept[stretch.last_good] = true;
        free(timeline);
    }
    for (size_t run = 0; run < old; run++)
        if (!kept[run])
            STORE_EXECUTE(store, "DELETE FROM runs WHERE id = ?",
                          SQL_INTEGER(series->runs.items[run].id));
    STORE_EXECUTE(store,
                  "DELETE FROM spans WHERE end_run <= ?2 AND "
                  "failure IN (SELECT id FROM failures WHERE series = ?1) AND NOT EXISTS (SELECT 1 "
                  "FROM runs WHERE series = ?1 AND id >= first_run AND id < end_run)",
                  SQL_INTEGER(series->id), SQL_INTEGER(series->runs.items[old].id));
    STORE_EXECUTE(store,
                  "DELETE FROM failures WHERE series = ? AND "
                  "NOT EXISTS (SELECT 1 FROM spans WHERE failure = failures.id)",
                  SQL_INTEGER(series->id));
    free(kept);
}

static void recording_free(Recording *recording) {
    vec_each (sighting, &recording->sightings) {
        free(sighting->categories);
        free(sighting->cases);
    }
    vec_free(&recording->sightings);
    map_free(&recording->seen, NULL);
    free(recording->run.progress);
    series_free(&recording->series);
}

bool record_run(Store *store, const NewRun *run, Series *series, Error *error) {
    store_begin(store, STORE_WRITE);
    STORE_EXECUTE(store, "INSERT OR IGNORE INTO series (key, name) VALUES (?, ?)",
                  SQL_TEXT(run->name->key), SQL_TEXT(run->name->name));
    int64_t id = series_find(store, run->name->key);
    Recording recording = {store, run->result, .series = series_load(store, id, CASES_LASTING)};
    gather_sightings(&recording);
    record_categories(&recording);
    insert_run(&recording, run->circumstances);
    record_spans(&recording);
    refresh_shard_costs(&recording);
    recording_free(&recording);
    if (STORE_EXECUTE(store, "SELECT count(*) FROM runs WHERE series = ?", SQL_INTEGER(id)) >
        NIGHTS_KEPT) {
        Series lasting = series_load(store, id, CASES_LASTING);
        thin(store, &lasting, run->confidence);
        series_free(&lasting);
    }
    if (series)
        *series = series_load(store, id, CASES_ALL);
    return store_end(store, error);
}
