/* PCRE2 patterns over bytes, compiled on first use. A pattern may call a named term: (?&place). */
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/error.h"
#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"

typedef struct {
    const char *bytes;
    size_t length;
} Span;

/* The strings are borrowed. */
typedef struct {
    const char *source;
    const char *file, *name; /* for messages */
    pcre2_code *code;
} Pattern;

typedef struct {
    Map terms; /* of Pattern */
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    /* Set when a pattern is faulty or exhausts a limit. "No match" means nothing after that. */
    Error fault;
} Matcher;

/* The text of a named group. The name is borrowed from the pattern. */
typedef struct {
    const char *name;
    char *text;
} Capture;

typedef VEC(Capture) Captures;

Span span_of(const char *text);

void matcher_init(Matcher *matcher);
/* Replaces a term of the same name. */
void matcher_define(Matcher *matcher, Pattern term);
/* NULL for no such term. */
Pattern *matcher_term(const Matcher *matcher, const char *name);
/* Where the last match lay. */
size_t matcher_start(const Matcher *matcher);
size_t matcher_end(const Matcher *matcher);
void matcher_free(Matcher *matcher);

bool pattern_compile(Matcher *matcher, Pattern *pattern);
bool pattern_has_group(const Pattern *compiled, const char *name);
bool pattern_find(Matcher *matcher, Pattern *pattern, Span text, size_t from);
/* Copies the named groups that the last match filled into `captures`, each on one line. */
void pattern_capture(const Matcher *matcher, const Pattern *pattern, Span text, Captures *captures);
/* Each match becomes the name of its (*MARK), or nothing if it has none. */
char *pattern_rewrite(Matcher *matcher, Pattern *pattern, const char *text) NEVER_NULL;
void pattern_free(Pattern *pattern);

/* Whether the built-in term of this name matches somewhere in the text. */
bool term_fits(Matcher *matcher, const char *term, Span text);
/* What the term's group matches in the text, or NULL. */
char *term_capture(Matcher *matcher, const char *term, const char *group, Span text);

/* Takes ownership of `text`, which replaces a capture of the same name. */
void captures_set(Captures *captures, const char *name, char *text);
/* NULL if the group matched nothing. */
const char *captures_get(const Captures *captures, const char *name);
const char *captures_get_or(const Captures *captures, const char *name, const char *fallback);
void captures_free(Captures *captures);

/* Valid UTF-8, trimmed, with each run of white space as one blank. */
char *span_one_line(Span text) NEVER_NULL;
