/* What an exclude file says of each name in it. */
#pragma once

#include "bisect/exclude/list.h"
#include "bisect/exclude/names.h"
#include "bisect/exclude/reason.h"

typedef struct {
    bool pinned;
    Reasons reasons;
    bool commented, flaky; /* as in its Paragraph */
    const char *above;     /* the entry above it, if the two share that comment; else NULL */
    bool repeated;         /* the file has it more than once */
} Entry;

typedef struct {
    StrList names; /* in the file's order, each once */
    Map by_name;
} Entries;

/* The list with each category spelt as its readers need it, and what trailed it on a line above.
 * Lines that name no category stay as they are. */
ExcludeList entries_correct_spelling(const ExcludeList *list, const Names *names);
/* Pins and reasons belong to the next entry below them; comments.h says whose other comments are.
 */
Entries entries_of(const ExcludeList *corrected);
/* NULL if the file does not have it. */
const Entry *entries_find(const Entries *entries, const char *name);
void entries_free(Entries *entries);
