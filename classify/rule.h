/* One rule. man/ctsbisect-rules.5 describes each member. */
#pragma once

#include "base/json.h"
#include "classify/classes.h"
#include "classify/pattern.h"

enum { MOST_NEXT_LINES = 200 };

typedef enum {
    ROLE_CAUSE,
    ROLE_SYMPTOM, /* proves a failure, but follows from any cause near it */
    ROLE_HINT,    /* the likeliest line when there is no cause; with a class, it proves a failure */
    ROLE_TEXT,    /* no diagnostic, whatever words it holds */
} Role;

/* What the line does to the log's division into programs, edges, tests and cases. */
typedef enum {
    FRAME_NONE,
    FRAME_EDGE,
    FRAME_TEST,
    FRAME_EXPECTED,
    FRAME_TEST_END,
    FRAME_BREAK,
    FRAME_END,
    FRAME_RUN,
    FRAME_CASE,
    FRAME_CASE_END,
    FRAME_PASSED,
    FRAME_CASE_PASSED,
    FRAME_PROGRAM,
    FRAME_PROGRAM_END,
    FRAME_LISTED,
} Frame;

/* The strings are borrowed from the JSON. */
typedef struct {
    const cJSON *json;
    const char *name, *tool, *signature;
    Stage stage;
    const Class *class;
    Role role;
    Frame frame;
    int priority;
    bool exclusive, quotes, header, keeps_class, banner, vague, disabled;
    Pattern pattern, before, next;
    size_t lines; /* how many `before` and `next` see */
    size_t order; /* of definition */
} Rule;

/* Checks the members, but compiles nothing. */
bool rule_parse(const cJSON *json, const char *file, Rule *rule, Error *error);
/* Compiles the patterns, and checks the signature and the example against them. */
bool rule_verify(Rule *rule, Matcher *matcher, Error *error);
void rule_free(Rule *rule);
