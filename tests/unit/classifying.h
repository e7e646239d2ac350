/* Runs the classifier on text. */
#pragma once

#include "classify/classify.h"

#define PASTED ((LogContext){.kind = LOG_PASTED})
#define EDGE(...) ((LogContext){.kind = LOG_EDGE, __VA_ARGS__})
#define TEST(...) ((LogContext){.kind = LOG_TEST, __VA_ARGS__})
#define COMMAND(...) ((LogContext){.kind = LOG_COMMAND, __VA_ARGS__})

/* How Catch2 reports a failed check. */
#define DASHES "-------------------------------------------------------------------------------\n"
#define DOTS "...............................................................................\n"
#define CASE(name) DASHES name "\n" DASHES "a.cpp:3\n" DOTS "\n"
#define CHECK(code) "a.cpp:4: FAILED:\n  CHECK( " code " )\nwith expansion:\n  1 == 2\n\n"

/* cmocka's group set-up and tear-down: the state is the built-in rules. */
int classifying_setup(void **state);
int classifying_teardown(void **state);

/* Fails the test unless the log is read. */
Findings classify_text(Rules *rules, const char *text, LogContext context);
/* One JSON member of each finding, joined by " | "; a list's items by ",". Frees the findings. */
char *findings_show(Findings findings, const char *member);

#define assert_member(rules, text, context, member, expected)                                      \
    do {                                                                                           \
        char *shown = findings_show(classify_text(rules, text, context), member);                  \
        assert_string_equal(shown, expected);                                                      \
        free(shown);                                                                               \
    } while (0)
