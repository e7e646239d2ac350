/* Finds which rules' keywords a line holds, in one pass however many keywords there are. */
#pragma once

#include "base/bitset.h"
#include "classify/pattern.h"

enum { SHORTEST_KEYWORD = 4, MOST_KEYWORDS = 60000 };

typedef struct KeywordIndex KeywordIndex;

KeywordIndex *keyword_index_new(void) NEVER_NULL;
/* The keyword is borrowed. Letter case does not matter, and a final newline stands for the end of
 * the line. */
void keyword_index_add(KeywordIndex *index, const char *keyword, size_t rule);
/* Adds to `rules`, and tells whether it found any. */
bool keyword_index_scan(const KeywordIndex *index, Span line, Bitset *rules);
void keyword_index_free(KeywordIndex *index);
