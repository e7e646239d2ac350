/* Reads the expectations file: one case a line, as CATEGORY/CASE,STATUS. Comments, pins and reasons
 * are those of an exclude file. */
#pragma once

#include "bisect/exclude/entries.h"
#include "bisect/probe/known_cases.h"

/* Returns false if the line is no entry. Otherwise the caller frees the pattern. `above` is what
 * the file says above that line, or NULL. */
bool expectation_parse(const char *line, const Entry *above, KnownCase *entry);
/* The line for this case, which expectation_parse reads back. NULL if no line can name it. */
char *expectation_line(const char *path, CaseStatus status);

/* Refuses a file with a line that is no entry. */
bool expectations_check(const ExcludeList *list, const char *path, Error *error);
/* A suite of one unit is one list of cases, so its entries may leave out the category. */
KnownCases expectations_known(const ExcludeList *list, size_t units);
/* The problems in the file's order. Categories are checked if `names` has any. */
FileProblems expectations_lint(const ExcludeList *list, const Names *names);
