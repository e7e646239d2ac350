/* Runs the classifier on text. */
#pragma once

#include "classify/classify.h"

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
