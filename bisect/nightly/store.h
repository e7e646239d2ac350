/* The SQLite file that --history names. After a failure every later call does nothing, so a caller
 * writes its statements in a row and learns the outcome when the transaction ends. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { STORE_FORMAT = 1 };

typedef struct Store Store;
typedef struct sqlite3_stmt Rows;

typedef enum { STORE_READ, STORE_WRITE } StoreAccess;

/* Under STORE_WRITE a missing file is created. A file that is damaged, newer or not ours is
 * refused, and left as it is. */
Store *store_open(const char *path, StoreAccess access, Error *error);
void store_close(Store *store);

/* A transaction that writes waits until no other does. */
void store_begin(Store *store, StoreAccess access);
/* Commits, or rolls back if anything failed since store_begin. */
bool store_end(Store *store, Error *error);

typedef struct {
    enum { STORE_INTEGER, STORE_REAL, STORE_TEXT, STORE_BLOB } kind;
    int64_t integer; /* or the size of the blob */
    double real;
    const void *bytes; /* NULL stands for SQL's NULL */
} StoreValue;

#define SQL_INTEGER(value) ((StoreValue){STORE_INTEGER, .integer = (int64_t)(value)})
#define SQL_REAL(value) ((StoreValue){STORE_REAL, .real = (value)})
#define SQL_TEXT(value) ((StoreValue){STORE_TEXT, .bytes = (value)})
#define SQL_BLOB(value, size) ((StoreValue){STORE_BLOB, (int64_t)(size), .bytes = (value)})

/* `values` has one entry for each parameter of the statement. The rows belong to the store, and are
 * valid until the same statement is used again. */
Rows *store_query(Store *store, const char *sql, const StoreValue *values);
bool store_next(Store *store, Rows *rows);
/* Runs a statement to its end. Returns the first column of its first row, or 0 if there is none. */
int64_t store_execute(Store *store, const char *sql, const StoreValue *values);

#define STORE_QUERY(store, sql, ...) store_query(store, sql, (const StoreValue[]){__VA_ARGS__})
#define STORE_EXECUTE(store, sql, ...) store_execute(store, sql, (const StoreValue[]){__VA_ARGS__})

int64_t row_integer(Rows *rows, int column);
double row_real(Rows *rows, int column);
/* A printable copy, or NULL for SQL's NULL. */
char *row_text(Rows *rows, int column);
/* A copy. */
uint8_t *row_blob(Rows *rows, int column, size_t *size) NEVER_NULL;
