/* What one line of a log says about a failure. */
#pragma once

#include "classify/backtrace.h"
#include "classify/reader.h"
#include "classify/rule.h"

/* How far an excerpt reaches on either side of its key line. */
enum { LINES_BEFORE = 3, LINES_AFTER = 6 };

/* A zeroed one is none. */
typedef struct {
    const Rule *rule;
    Captures captures;
    char *message;
    char *key;     /* its part of the signature; NULL until evidence_key is asked */
    char *excerpt; /* NULL until evidence_read_around has been called */
    Backtrace backtrace;
    StrList mentions;
    char *marked_name; /* in the echoed source, if the message itself names nothing */
    size_t line, count;
    int priority;  /* the rule's, or that of a header which gave way to it */
    bool detailed; /* another line has been added to its message and key */
} Evidence;

/* Whether the rule matches the reader's line; if so, `quoted` is how many lines it quotes. */
bool evidence_match(Evidence *evidence, Rule *rule, Matcher *matcher, Reader *reader,
                    const Line *line, size_t *quoted);
const char *evidence_key(Evidence *evidence, Matcher *matcher) NEVER_NULL;
/* Adds what another line says to the message and the key. */
void evidence_add_detail(Evidence *evidence, Evidence *detail, Matcher *matcher);
/* Adds the excerpt, a crash's backtrace and a cause's mentions, from around the reader's line. */
void evidence_read_around(Evidence *evidence, Matcher *matcher, Reader *reader, const Line *line);
/* Adds the symbols and objects that the reader's line and its continuations name. */
void evidence_add_mentions(Evidence *evidence, Matcher *matcher, Reader *reader, const Line *line);
/* Adds the lines that are not blank, printable and cut to a readable width. */
void evidence_add_excerpt(Text *excerpt, Span lines);
void evidence_clear(Evidence *evidence);
