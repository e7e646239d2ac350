/* C strings. Every `char *` returned is the caller's to free. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/mem.h"

/* NULL stays NULL. */
char *str_dup(const char *text);
char *str_slice(const char *text, size_t length) NEVER_NULL;
char *str_format(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;
char *str_replace(const char *text, const char *old, const char *with) NEVER_NULL;
/* Frees *slot and stores `owned` there. */
void str_set(char **slot, char *owned);

static inline const char *str_or(const char *text, const char *fallback) {
    return text ? text : fallback;
}

/* Either may be NULL. */
bool str_equal(const char *left, const char *right);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
/* In place; returns a pointer into `text`. */
char *str_trim(char *text);
/* Cuts the next line off *cursor in place, without its LF or CRLF. NULL at the end. */
char *str_next_line(char **cursor);
/* Past a UTF-8 byte order mark, if there is one. */
char *str_skip_bom(char *text);

/* Valid UTF-8 on one or more lines: stray bytes and control characters become U+FFFD. */
char *str_printable(const char *bytes, size_t length) NEVER_NULL;
/* One word for sh, whatever it holds. */
char *str_shell_word(const char *text) NEVER_NULL;
