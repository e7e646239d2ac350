/* Makes libgit2 see the objects that git sees. By itself it ignores `git replace`, and it loses
 * its way in a chain of alternates with relative paths. */
#pragma once

#include <git2.h>

#include "base/strlist.h"

/* The repository's own folder of objects, and then each that it borrows from, all absolute. */
StrList objects_folders(git_repository *git);
/* Adds those folders to `objects`, and lets it follow the replacements among `references`, which
 * holds a line "ID NAME" for each reference. */
bool objects_complete(git_odb *objects, const StrList *folders, const char *references);
