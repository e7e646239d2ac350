/* The next version of an expectations file. */
#pragma once

#include "bisect/exclude/decide.h"
#include "bisect/exclude/plan.h"

/* As edit_make does for an exclude file. */
bool edit_expectations(const ExcludeList *list, const ExcludeList *earlier,
                       const ResultSet *results, const char *path, Edit *edit, Error *error);
