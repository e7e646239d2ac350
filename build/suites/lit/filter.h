/* Patterns for lit's --filter and --filter-out, which are Python's regular expressions. */
#pragma once

#include "base/strlist.h"
#include "base/text.h"

/* Matches just this text, in its case. */
void lit_add_literal(Text *pattern, const char *text);
/* What follows the name of a GoogleTest program in the names of its shards, if anything does. */
#define LIT_SHARD_PATTERN "(?:/\\d+/\\d+)?"
/* Matches the tests of these full names, which are sorted and distinct, and their shards. */
char *lit_filter_for(const StrList *names) NEVER_NULL;
