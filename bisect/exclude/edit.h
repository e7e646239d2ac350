/* The next version of an exclude file. */
#pragma once

#include "bisect/exclude/decide.h"
#include "bisect/exclude/plan.h"

/* `earlier` is the file as it was when the run began, or NULL: an entry that is not in it was
 * added by someone since, and stays. False for a list that cannot be made to exclude exactly its
 * entries; `path` is for the message. Either way the caller frees `edit`. */
bool edit_make(const ExcludeList *list, const ExcludeList *earlier, const ResultSet *results,
               const char *path, Edit *edit, Error *error);
/* Refuses a file in another format, and a person's line that excludes a category by accident, which
 * no line of ours can undo. */
bool edit_check_lines(const ExcludeList *list, const Names *names, const char *path, Error *error);
