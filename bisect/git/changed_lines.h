/* Looks for names in the lines that a commit changes. */
#pragma once

#include "bisect/git/changes.h"

/* Whether the text holds the word, other than as a part of a longer identifier. */
bool holds_word(const char *text, size_t length, const char *word);

typedef struct {
    StrList changed; /* in an added or removed line, or the first line of the function around one */
    StrList added;   /* in an added line */
} FoundWords;

/* Adds to `found` each of the words that the change holds. Returns how many bytes it had to read.
 * Binary and very large files, and those that cannot be read, hold no words. */
size_t changed_lines_search(const Repo *repo, const Change *change, const StrList *words,
                            FoundWords *found);
/* The line of a file that holds the text and is nearest to `near`; 0 if none holds it. */
long line_holding(const Repo *repo, const git_oid *file, const char *text, long near);
