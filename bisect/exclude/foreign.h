/* Tells an exclude file from a list in some other format, which must not be edited. */
#pragma once

#include "bisect/exclude/list.h"
#include "bisect/exclude/names.h"

/* Refuses a file most of whose entries are in the syntax of YAML, JSON, XML, INI, CSV or prose. */
bool foreign_check(const ExcludeList *list, const Names *names, const char *path, Error *error);
