/* The make rules in which compilers and linkers list the files that they read. */
#pragma once

#include "base/strlist.h"

/* Appends the prerequisites, as they are spelt. False if the text holds no rule. */
bool depfile_parse(const char *text, StrList *prerequisites);
/* The same for a file; false also if it is missing. */
bool depfile_read(const char *path, StrList *prerequisites);
char *depfile_text(const char *target, const StrList *prerequisites) NEVER_NULL;
