#include "bisect/nightly/series.h"

#include "base/json.h"
#include "base/str.h"
#include "bisect/result/query.h"

Reached run_reached(const StoredRun *run, const StoredCategory *category) {
    if (!category || category->position / 4 >= run->progress_size)
        return REACHED_NOTHING;
    return run->progress[category->position / 4] >> category->position % 4 * 2 & 3;
}

Digest failure_key_of_finding(const Finding *finding) {
    return DIGEST(key_text("finding"), key_text(finding_identity(finding)),
                  key_list(&finding->categories));
}

Digest failure_key_of_case(const char *category, const char *name) {
    return DIGEST(key_text("case"), key_text(str_or(category, "")), key_text(str_or(name, "")));
}

Digest failure_key_of_one_off(const char *category) {
    return DIGEST(key_text("one-off"), key_text(category));
}

/* NULL if the column holds no JSON. */
static void *row_struct(Rows *rows, int column, const StructType *type) {
    char *text = row_text(rows, column);
    cJSON *json = text ? json_parse(text, "the history", &(Error){0}) : NULL;
    void *object = json ? struct_from_json(type, json) : NULL;
    cJSON_Delete(json);
    free(text);
    return object;
}

static StrList row_lines(Rows *rows, int column) {
    char *text = row_text(rows, column), *cursor = text;
    StrList lines = {0};
    for (const char *line; (line = str_next_line(&cursor));)
        strlist_add(&lines, line);
    free(text);
    return lines;
}

static char *row_word(Rows *rows, int column) {
    char *text = row_text(rows, column);
    return text ? text : str_dup("");
}

/* People may edit the file, and the rest of the program counts on a run having a date. */
static Circumstances *row_circumstances(Rows *rows, int column) {
    Circumstances *read = row_struct(rows, column, &CIRCUMSTANCES_TYPE);
    read = read ? read : mem_alloc(1, sizeof *read);
    read->shown = read->shown ? read->shown : mem_alloc(1, sizeof *read->shown);
    read->shown->date = read->shown->date ? read->shown->date : str_dup("unknown");
    return read;
}

/* A shard that never reported must not pull in that of the next night, so the suite has to agree.
 */
static bool joins_last_night(const Series *series, const StoredRun *run) {
    size_t first = series_latest_nights(series, 1);
    bool joins = run->shard_count > 1 && first < series->runs.count;
    for (size_t i = first; joins && i < series->runs.count; i++) {
        const StoredRun *other = &series->runs.items[i];
        joins = other->shard_count == run->shard_count && other->shard != run->shard &&
                str_equal(str_or(other->circumstances->shown->commit, ""),
                          str_or(run->circumstances->shown->commit, ""));
    }
    return joins;
}

size_t series_latest_nights(const Series *series, size_t count) {
    size_t first = series->runs.count;
    while (first && series->runs.items[first - 1].night + count >
                        series->runs.items[series->runs.count - 1].night)
        first--;
    return first;
}

static void load_runs(Store *store, Series *series) {
    Rows *rows =
        STORE_QUERY(store,
                    "SELECT id, command, status, seconds, circumstances, furthest, progress, "
                    "shard, shard_count FROM runs WHERE series = ? ORDER BY id",
                    SQL_INTEGER(series->id));
    while (store_next(store, rows)) {
        StoredRun run = {row_integer(rows, 0),       row_word(rows, 1),
                         row_word(rows, 2),          row_real(rows, 3),
                         row_circumstances(rows, 4), .furthest = row_integer(rows, 5) & 3};
        run.progress = row_blob(rows, 6, &run.progress_size);
        run.shard = (size_t)row_integer(rows, 7);
        run.shard_count = (size_t)row_integer(rows, 8);
        if (series->runs.count)
            run.night =
                series->runs.items[series->runs.count - 1].night + !joins_last_night(series, &run);
        vec_push(&series->runs, run);
    }
}

static void load_categories(Store *store, Series *series) {
    Rows *rows =
        STORE_QUERY(store,
                    "SELECT name, build_seconds, test_seconds, shard_seconds, last_without "
                    "FROM categories WHERE series = ? ORDER BY position",
                    SQL_INTEGER(series->id));
    while (store_next(store, rows)) {
        StoredCategory *category = mem_alloc(1, sizeof *category);
        *category =
            (StoredCategory){row_word(rows, 0), series->categories.count, row_real(rows, 1),
                             row_real(rows, 2), row_real(rows, 3),        row_integer(rows, 4)};
        vec_push(&series->categories, category);
        map_put(&series->category_by_name, category->name, category);
    }
}

/* The plus keeps SQLite from going by the index of keys, which is in no useful order. */
static void load_failures(Store *store, Series *series, int64_t cases_since) {
    Rows *rows =
        STORE_QUERY(store,
                    "SELECT id, key, stage, class, message, signature, categories, cases, "
                    "explained_since, explanation, traced, bundled "
                    "FROM failures WHERE +series = ? AND (signature IS NOT NULL OR (SELECT "
                    "end_run IS NULL OR end_run > ? FROM spans WHERE failure = id "
                    "ORDER BY first_run DESC LIMIT 1)) ORDER BY id",
                    SQL_INTEGER(series->id), SQL_INTEGER(cases_since));
    while (store_next(store, rows)) {
        char *stage = row_text(rows, 2);
        StoredFailure *failure = mem_alloc(1, sizeof *failure);
        *failure = (StoredFailure){.id = row_integer(rows, 0),
                                   .key = row_word(rows, 1),
                                   .stage = stage_named(stage),
                                   .class = row_text(rows, 3),
                                   .message = row_text(rows, 4),
                                   .signature = row_text(rows, 5),
                                   .categories = row_lines(rows, 6),
                                   .cases = row_lines(rows, 7),
                                   .explained_since = row_integer(rows, 8),
                                   .explanation = row_struct(rows, 9, &FINDING_TYPE),
                                   .traced = row_integer(rows, 10),
                                   .bundled = row_integer(rows, 11)};
        vec_push(&series->failures, failure);
        map_put(&series->failure_by_key, failure->key, failure);
        free(stage);
    }
}

static void load_spans(Store *store, StoredFailure *failure) {
    Rows *rows = STORE_QUERY(store,
                             "SELECT first_run, coalesce(end_run, ?), outcome FROM spans "
                             "WHERE failure = ? ORDER BY first_run",
                             SQL_INTEGER(STILL_OPEN), SQL_INTEGER(failure->id));
    while (store_next(store, rows)) {
        int64_t outcome = row_integer(rows, 2);
        if (outcome >= SEEN_SKIP && outcome < SEEN_COUNT)
            vec_push(&failure->spans,
                     (Span){row_integer(rows, 0), row_integer(rows, 1), (Seen)outcome});
    }
}

int64_t series_find(Store *store, const char *key) {
    return STORE_EXECUTE(store, "SELECT id FROM series WHERE key = ?", SQL_TEXT(key));
}

Series series_load(Store *store, int64_t id, CasesWanted wanted) {
    Series series = {.id = id};
    Rows *rows = STORE_QUERY(store, "SELECT name FROM series WHERE id = ?", SQL_INTEGER(id));
    series.name = store_next(store, rows) ? row_word(rows, 0) : str_dup("");
    load_runs(store, &series);
    load_categories(store, &series);
    size_t recent = series_latest_nights(&series, RECENT_NIGHTS);
    load_failures(store, &series,
                  wanted == CASES_LASTING ? STILL_OPEN
                  : wanted == CASES_RECENT && recent && recent < series.runs.count
                      ? series.runs.items[recent].id
                      : 0);
    vec_each_pointer (failure, &series.failures)
        load_spans(store, failure);
    return series;
}

static void failure_free(StoredFailure *failure) {
    free(failure->key);
    free(failure->class);
    free(failure->message);
    free(failure->signature);
    strlist_free(&failure->categories);
    strlist_free(&failure->cases);
    vec_free(&failure->spans);
    finding_free(failure->explanation);
    free(failure);
}

void series_free(Series *series) {
    vec_each (run, &series->runs) {
        free(run->command);
        free(run->status);
        free(run->progress);
        struct_free(&CIRCUMSTANCES_TYPE, run->circumstances);
    }
    vec_each_pointer (category, &series->categories) {
        free(category->name);
        free(category);
    }
    vec_each_pointer (failure, &series->failures)
        failure_free(failure);
    vec_free(&series->runs);
    vec_free(&series->categories);
    vec_free(&series->failures);
    map_free(&series->category_by_name, NULL);
    map_free(&series->failure_by_key, NULL);
    free(series->name);
    *series = (Series){0};
}
