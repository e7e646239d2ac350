/* What a commit changes. Trees that are equal are never opened, so a comparison costs what the
 * change does, however large the project is. */
#pragma once

#include "base/map.h"
#include "base/strlist.h"
#include "bisect/git/range.h"

typedef struct {
    char *path;
    git_oid from, to;           /* of a submodule that both sides have, its pins; else zero */
    git_oid old_file, new_file; /* the contents on each side; zero where it is no file */
} Change;

typedef VEC(Change) ChangeList;

/* Adds the files and submodules in which two commits differ. `old` may be NULL for nothing. */
bool changes_between(const Repo *repo, const git_oid *old, const git_oid *new, ChangeList *changes,
                     Error *error);
/* The changes of a commit against its first parent. */
bool changes_of(const Repo *repo, const git_oid *commit, ChangeList *changes, Error *error);
/* The same for a commit of a range, except that a merge has none where the range holds its branch,
 * whose commits answer for themselves. Returns false for those, and for what cannot be read. */
bool changes_own(const Repo *repo, const Range *range, size_t commit, ChangeList *changes);
void changes_free(ChangeList *changes);
/* What the file at `path` in one commit is called in another, if git takes it for renamed; else
 * NULL. */
char *changes_other_name(const Repo *repo, const git_oid *commit, const char *path,
                         const git_oid *other);

/* Paths in a repository, with the folders above them. A zeroed one is empty. */
typedef struct {
    Map members;
    git_pathspec *patterns; /* if set, these decide instead */
} PathSet;

/* A folder stands for all that is in it. */
void path_set_add(PathSet *set, const char *path);
/* As git takes them: files, folders and globs, or :!PATTERN to leave some out. */
bool path_set_match(PathSet *set, const StrList *patterns, Error *error);
/* A submodule that holds a member counts as one. */
bool path_set_has(const PathSet *set, const char *path);
void path_set_free(PathSet *set);

/* Whether, at one of the paths, the commit differs from each parent that the range follows. */
bool changes_touch(const Repo *repo, const Range *range, size_t commit, const PathSet *paths);
/* Refuses a partial clone that could not check out each commit of the range. */
bool changes_check_present(const Repo *repo, const Range *range, Error *error);
