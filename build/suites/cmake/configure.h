/* Runs CMake. Where we have the arguments it runs every time, since suites glob their sources and
 * read their exclude file only then. For a build that is named alone, ninja decides. */
#pragma once

#include "build/suites/cmake/tree.h"

/* Leaves tree->cache current. Fails as tree_open does. */
bool configure_tree(Task *task, const Probing *probing, Tree *tree, const StrList *arguments);
/* Makes the next configure of a tree of ours start from no cache. Its objects stay. */
bool configure_forget(const Tree *tree, Error *error);
