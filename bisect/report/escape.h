/* Keeps text from logs as text. */
#pragma once

#include "base/text.h"

/* For the content and the quoted attributes of XML and HTML. */
void escape_markup(Text *out, const char *text);
/* Copies `pattern`, with each %s replaced by the next argument, escaped. */
void markup_printf(Text *out, const char *pattern, ...) PRINTF_LIKE(2);

/* The kind of text that a report is, which decides how a character in it can be escaped. */
typedef enum {
    SYNTAX_TEXT,
    SYNTAX_JSON,
    SYNTAX_MARKUP,
    SYNTAX_COMMANDS, /* it is meant to be obeyed, and its format does its own quoting */
} Syntax;

/* CI runners obey "::name" at the start of a line, and "##[" or "##name[" anywhere in one. Returns
 * the report with those escaped. */
char *escape_runner_commands(const char *report, Syntax syntax) NEVER_NULL;
