/* An exclude file as lines, which give back the very bytes that they were read from. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* The start of each comment that ctsbisect reads. */
#define OUR_MARK "# ctsbisect: "
#define DIVIDER OUR_MARK "the comment above is not about the entries below"
#define GUARD_WORDS "keeps the comment above from hiding the next entry from CMake"

typedef enum {
    LINE_BLANK,
    LINE_COMMENT, /* a person's */
    LINE_PIN,     /* a person's too */
    LINE_REASON,
    LINE_GUARD,   /* ours: undoes a stray bracket or backslash in a person's comment */
    LINE_DIVIDER, /* ours: ends the entries that a person's comment belongs to */
    LINE_ENTRY,
} LineKind;

typedef struct {
    LineKind kind;
    char *text;
    char *end;     /* empty for a last line that has none */
    size_t number; /* in the file as it was read */
} Line;

typedef struct {
    bool bom;
    bool crlf; /* how most lines end, and so how new ones do */
    VEC(Line) lines;
} ExcludeList;

/* Refuses lines that end in CR alone. `path` is for the message. */
bool list_parse(const char *bytes, const char *path, ExcludeList *list, Error *error);
/* A missing file is an empty list. */
bool list_read(const char *path, ExcludeList *list, Error *error);
char *list_bytes(const ExcludeList *list) NEVER_NULL;
void list_free(ExcludeList *list);

/* An empty list with the byte order mark and the line ends of `model`. */
ExcludeList list_like(const ExcludeList *model);
/* Both functions first give the previous line an end, if it has none. */
void list_add(ExcludeList *list, const char *text, size_t number);
void list_add_copy(ExcludeList *list, const Line *line);
/* Gives the last line an end, without which a shell loop misses it. */
void list_end_last_line(ExcludeList *list);

LineKind line_kind(const char *text);
