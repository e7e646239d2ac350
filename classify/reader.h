/* Streams a log's lines in fixed memory, without colour or the prefixes of CI systems, and with a
 * view of the lines either side. A CR ends a line as LF does, but only LFs are numbered. */
#pragma once

#include "base/secrets.h"
#include "classify/pattern.h"

/* The middle of a longer line is cut out. */
enum { LONGEST_LINE = 16 << 10 };

typedef struct {
    Span text; /* trimmed */
    size_t indent, number;
} Line;

typedef struct Reader Reader;

/* "-" is standard input. The lines come without the known `secrets`, which may be NULL. */
Reader *reader_open(const char *path, Matcher *matcher, const Secrets *secrets, Error *error);
/* Refuses, by name, what is compressed or UTF-16. Call it before the first line. */
bool reader_check_format(const Reader *reader, Error *error);
/* The line lasts until the next call; NULL at the end. With `join`, a line that was wrapped at a
 * backslash comes with its continuations. */
const Line *reader_next(Reader *reader, bool join);
/* Up to `count` lines, each with a newline, indented as they are against the current line. They
 * last until the next call of either. */
Span reader_ahead(Reader *reader, size_t count);
Span reader_behind(Reader *reader, size_t count);
/* False if a read failed. */
bool reader_close(Reader *reader, Error *error);

/* Cuts the first line off `rest`. */
Span span_next_line(Span *rest);
