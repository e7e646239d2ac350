/* SQLite's default rollback journal is kept. Unlike a write-ahead log, it works on a network file
 * system, and leaves one file for CI to carry from night to night. */
#include "bisect/nightly/store.h"

#include <sqlite3.h>
#include <sys/stat.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/str.h"

EMBED_TEXT(SCHEMA, "bisect/nightly/schema.sql");

enum { APPLICATION_ID = 0x63747362 /* "ctsb" */, LONGEST_WAIT_MS = 10 * 60 * 1000 };

struct Store {
    sqlite3 *database;
    char *path;
    Map statements; /* by their text */
    Error error;
};

static void refuse_as_damaged(Store *store, const char *why) {
    error_set(EXIT_BAD_INPUT, &store->error,
              "%s is damaged, or is no history of ctsbisect (%s). It was left as it is; restore a "
              "copy, or give --history another name",
              store->path, why);
}

static bool check(Store *store, int code) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    const char *why = sqlite3_errmsg(store->database);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        refuse_as_damaged(store, why);
    else if (code == SQLITE_CANTOPEN || code == SQLITE_READONLY || code == SQLITE_PERM)
        error_set(EXIT_BAD_INPUT, &store->error,
                  "cannot use the history %s: %s; check that it and its folder may be written",
                  store->path, why);
    else
        error_set(EXIT_INCONCLUSIVE, &store->error, "cannot use the history %s: %s", store->path,
                  why);
    return false;
}

static void run_script(Store *store, const char *sql) {
    if (!store->error.status)
        check(store, sqlite3_exec(store->database, sql, NULL, NULL, NULL));
}

static int bind(Rows *rows, int place, const StoreValue *value) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's macro for "copy it" is such a cast.
    const sqlite3_destructor_type copy = SQLITE_TRANSIENT;
    switch (value->kind) {
    case STORE_INTEGER:
        return sqlite3_bind_int64(rows, place, value->integer);
    case STORE_REAL:
        return sqlite3_bind_double(rows, place, value->real);
    case STORE_TEXT:
        return sqlite3_bind_text(rows, place, value->bytes, -1, copy);
    default:
        return sqlite3_bind_blob64(rows, place, value->bytes, (uint64_t)value->integer, copy);
    }
}

Rows *store_query(Store *store, const char *sql, const StoreValue *values) {
    Rows *rows = map_get(&store->statements, sql);
    if (store->error.status ||
        (!rows && !check(store, sqlite3_prepare_v2(store->database, sql, -1, &rows, NULL))))
        return NULL;
    map_put(&store->statements, sql, rows);
    sqlite3_reset(rows);
    for (int i = 0; values && i < sqlite3_bind_parameter_count(rows); i++)
        check(store, bind(rows, i + 1, &values[i]));
    return rows;
}

bool store_next(Store *store, Rows *rows) {
    if (store->error.status)
        return false;
    int code = sqlite3_step(rows);
    return check(store, code) && code == SQLITE_ROW;
}

int64_t store_execute(Store *store, const char *sql, const StoreValue *values) {
    Rows *rows = store_query(store, sql, values);
    if (!store_next(store, rows))
        return 0;
    int64_t first = row_integer(rows, 0);
    while (store_next(store, rows)) {
    }
    return first;
}

int64_t row_integer(Rows *rows, int column) {
    return sqlite3_column_int64(rows, column);
}

double row_real(Rows *rows, int column) {
    return sqlite3_column_double(rows, column);
}

char *row_text(Rows *rows, int column) {
    const char *text = (const char *)sqlite3_column_text(rows, column);
    return text ? str_printable(text, strlen(text)) : NULL;
}

uint8_t *row_blob(Rows *rows, int column, size_t *size) {
    const void *bytes = sqlite3_column_blob(rows, column);
    *size = bytes ? (size_t)sqlite3_column_bytes(rows, column) : 0;
    uint8_t *copy = mem_alloc(*size + 1, 1);
    if (bytes)
        memcpy(copy, bytes, *size);
    return copy;
}

void store_begin(Store *store, StoreAccess access) {
    run_script(store, access == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
}

bool store_end(Store *store, Error *error) {
    for (Rows *rows = NULL; (rows = sqlite3_next_stmt(store->database, rows));)
        sqlite3_reset(rows);
    run_script(store, "COMMIT");
    if (!store->error.status)
        return true;
    sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    error_set(store->error.status, error, "%s", store->error.message);
    return false;
}

static void create_tables(Store *store) {
    char *marks = str_format("PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
                             STORE_FORMAT);
    run_script(store, SCHEMA);
    run_script(store, marks);
    free(marks);
}

static void check_pages(Store *store) {
    Rows *rows = store_query(store, "PRAGMA quick_check(1)", NULL);
    char *verdict = store_next(store, rows) ? row_text(rows, 0) : NULL;
    if (!str_equal(verdict, "ok"))
        refuse_as_damaged(store, "SQLite's check of its pages fails");
    free(verdict);
}

/* The size is read under the transaction's lock, and after SQLite has undone any write that was
 * killed. SQLite itself would take a file of one byte for an empty one. */
static void check_format(Store *store, StoreAccess access) {
    int64_t owner = store_execute(store, "PRAGMA application_id", NULL);
    int64_t format = store_execute(store, "PRAGMA user_version", NULL);
    struct stat status;
    bool empty = stat(store->path, &status) == 0 && status.st_size == 0;
    if (empty && access == STORE_WRITE)
        create_tables(store);
    else if (empty)
        error_set(EXIT_BAD_INPUT, &store->error, "%s is empty; no run has been recorded in it",
                  store->path);
    else if (owner != APPLICATION_ID || format < 1)
        refuse_as_damaged(store, "it lacks our mark");
    else if (format > STORE_FORMAT)
        error_set(EXIT_BAD_INPUT, &store->error,
                  "%s is a history of format %lld, and this ctsbisect reads up to %d; upgrade it",
                  store->path, (long long)format, STORE_FORMAT);
    else
        check_pages(store);
}

static bool check_path(const char *path, StoreAccess access, Error *error) {
    if (path_is_folder(path))
        return fail_input(error, "--history %s is a folder; name a file, such as history.db", path);
    if (access == STORE_WRITE)
        return folder_make_for(path, error);
    return path_exists(path) ||
           fail_input(error, "there is no history %s; `ctsbisect triage --history` starts one",
                      path);
}

/* A reader opens the file for writing too, where it may, so that it can undo a killed write. */
Store *store_open(const char *path, StoreAccess access, Error *error) {
    if (!check_path(path, access, error))
        return NULL;
    Store *store = mem_alloc(1, sizeof *store);
    store->path = str_dup(path);
    char *absolute = path_absolute(path); /* so that ":memory:" is a file like any other */
    int flags = SQLITE_OPEN_READWRITE | (access == STORE_WRITE ? SQLITE_OPEN_CREATE : 0);
    if (check(store, sqlite3_open_v2(absolute, &store->database, flags, NULL)))
        sqlite3_busy_timeout(store->database, LONGEST_WAIT_MS);
    free(absolute);
    if (access == STORE_WRITE && sqlite3_db_readonly(store->database, "main") == 1)
        error_set(EXIT_BAD_INPUT, &store->error,
                  "the history %s is write-protected; make it writable, or name another", path);
    run_script(store, "PRAGMA trusted_schema = OFF");
    store_begin(store, access);
    check_format(store, access);
    if (store_end(store, error))
        return store;
    store_close(store);
    return NULL;
}

static void finalize(void *rows) {
    sqlite3_finalize(rows);
}

void store_close(Store *store) {
    if (!store)
        return;
    map_free(&store->statements, finalize);
    sqlite3_close(store->database);
    free(store->path);
    free(store);
}
