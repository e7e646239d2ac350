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

static void load_runs(Store *store, Series *series) {
    Rows *rows =
        STORE_QUERY(store,
                    "SELECT id, command, status, seconds, circumstances, furthest, progress "
                    "FROM runs WHERE series = ? ORDER BY id",
                    SQL_INTEGER(series->id));
    while (store_next(store, rows)) {
        StoredRun run = {row_integer(rows, 0),       row_word(rows, 1),
                         row_word(rows, 2),          row_real(rows, 3),
                         row_circumstances(rows, 4), .furthest = row_integer(rows, 5) & 3};
        run.progress = row_blob(rows, 6, &run.progress_size);
        vec_push(&series->runs, run);
    }
}

static void load_categories(Store *store, Series *series) {
    Rows *rows = STORE_QUERY(store,
                             "SELECT name, build_seconds, test_seconds, shard_seconds "
                             "FROM categories WHERE series = ? ORDER BY position",
                             SQL_INTEGER(series->id));
    while (store_next(store, rows)) {
        StoredCategory *category = mem_alloc(1, sizeof *category);
        *category = (StoredCategory){row_word(rows, 0), series->categories.count, row_real(rows, 1),
                                     row_real(rows, 2), row_real(rows, 3)};
        vec_push(&series->categories, category);
        map_put(&series->category_by_name, category->name, category);
    }
}

static void load_failures(Store *store, Series *series) {
    Rows *rows = STORE_QUERY(store,
                             "SELECT id, key, stage, class, message, signature, categories, cases, "
                             "explained_since, explanation, traced, bundled "
                             "FROM failures WHERE series = ? ORDER BY id",
                             SQL_INTEGER(series->id));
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

/* The spans come in the order of the failures, so one pass over both joins them. */
static void load_spans(Store *store, Series *series) {
    Rows *rows = STORE_QUERY(store,
                             "SELECT failure, first_run, coalesce(end_run, ?), outcome FROM spans "
                             "WHERE failure IN (SELECT id FROM failures WHERE series = ?) "
                             "ORDER BY failure, first_run",
                             SQL_INTEGER(STILL_OPEN), SQL_INTEGER(series->id));
    for (size_t at = 0; store_next(store, rows);) {
        int64_t failure = row_integer(rows, 0), outcome = row_integer(rows, 3);
        while (at < series->failures.count && series->failures.items[at]->id < failure)
            at++;
        if (at < series->failures.count && outcome >= SEEN_SKIP && outcome < SEEN_COUNT)
            vec_push(&series->failures.items[at]->spans,
                     (Span){row_integer(rows, 1), row_integer(rows, 2), (Seen)outcome});
    }
}

int64_t series_find(Store *store, const char *key) {
    return STORE_EXECUTE(store, "SELECT id FROM series WHERE key = ?", SQL_TEXT(key));
}

Series series_load(Store *store, int64_t id) {
    Series series = {.id = id};
    Rows *rows = STORE_QUERY(store, "SELECT name FROM series WHERE id = ?", SQL_INTEGER(id));
    series.name = store_next(store, rows) ? row_word(rows, 0) : str_dup("");
    load_runs(store, &series);
    load_categories(store, &series);
    load_failures(store, &series);
    load_spans(store, &series);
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
