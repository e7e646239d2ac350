/* A person's comments belong to the entries directly below them, up to the next comment or blank
 * line. Removing and adding entries must never pass them on to others. */
#pragma once

#include "base/map.h"
#include "base/strlist.h"
#include "bisect/exclude/list.h"

/* Some comment lines and the entries directly below them, as indices of lines. Either part may be
 * empty. A blank line is a paragraph of its own, which counts as a comment. */
typedef struct {
    size_t first, first_entry, end;
    bool commented; /* a person has written a comment other than a pin */
    bool flaky;     /* and it has that word */
} Paragraph;

/* The paragraph that starts at this line. */
Paragraph paragraph_at(const ExcludeList *list, size_t first);

/* The list without the entries whose text is a key of `gone`, and without their reasons. A person's
 * comments go with the last of their entries, and a sentence in `notes` quotes them. */
ExcludeList comments_remove_entries(const ExcludeList *list, const Map *gone, const char *path,
                                    StrList *notes);
/* The list with the lines of `added` near its end, where no comment or pin passes to them. */
ExcludeList comments_add_entries(const ExcludeList *list, const StrList *added);
