/* Looks for names in the lines that a commit changes. */
#pragma once

#include "bisect/git/changes.h"

/* Whether the text holds the word, other than as a part of a longer identifier. */
bool holds_word(const char *text, size_t length, const char *word);
/* Adds to `found` each of the words that an added or removed line holds, or the first line of the
 * function around one. Returns how many bytes it had to read. Binary and very large files, and
 * those that cannot be read, hold no words. */
size_t changed_lines_search(const Repo *repo, const Change *change, const StrList *words,
                            StrList *found);
