/* What the stack dump of LLVM, gcc or a sanitizer says about where a program was. */
#pragma once

#include "base/strlist.h"
#include "classify/pattern.h"

/* A zeroed one is empty. */
typedef struct {
    char *pass, *function; /* the innermost pass, and the function that it was working on */
    char *activity;        /* the innermost entry of LLVM's "Stack dump", as it was printed */
    StrList frames;        /* the top ones, without those of signal handlers and the like */
} Backtrace;

/* `before` and `after` are the lines on either side of the message. */
void backtrace_read_before(Backtrace *backtrace, Matcher *matcher, Span before);
void backtrace_read_after(Backtrace *backtrace, Matcher *matcher, Span after);
void backtrace_clear(Backtrace *backtrace);

/* The qualified name in a declaration such as "static T ns::f<T>(int) [with T = char]", without
 * its return type, template arguments and parameters. */
char *function_name_in(const char *declaration) NEVER_NULL;
