/* The user's repository, which is only ever read. */
#pragma once

#include <git2.h>

#include "base/error.h"
#include "base/strlist.h"

enum { ID_LENGTH = 40, SHORT_ID_LENGTH = 10 };

typedef struct {
    char text[ID_LENGTH + 1];
} CommitName;

typedef struct {
    git_repository *git;
    git_odb *objects;
    char *top;              /* the working tree's root, or a bare repository's folder; absolute */
    char *word;             /* `top`, quoted for the commands that we suggest */
    StrList object_folders; /* its own, and those that it borrows from */
    char *references;       /* as in a packed-refs file */
} Repo;

/* Call these before and after any use of a repository. They are apart from main, so that commands
 * without one do not pay for libgit2's start-up. */
void repo_library_start(void);
void repo_library_stop(void);

/* The repository that holds `folder`. */
Repo *repo_open(const char *folder, Error *error);
/* The repository at exactly this folder, or NULL. The flags are for git_repository_open_ext. */
Repo *repo_open_exactly(const char *folder, unsigned flags);
void repo_free(Repo *repo);

/* The commit that a revision names, in any of git's spellings. */
bool repo_resolve(const Repo *repo, const char *revision, git_oid *id, Error *error);
/* GOOD..BAD, GOOD...BAD, COMMIT^! or COMMIT^-; a side that is left out means HEAD. */
bool repo_resolve_range(const Repo *repo, const char *range, git_oid *good, git_oid *bad,
                        Error *error);
git_commit *repo_commit(const Repo *repo, const git_oid *id, Error *error);
git_tree *repo_tree(const Repo *repo, const git_oid *commit, Error *error);
/* Empty if the commit cannot be read. */
char *repo_subject(const Repo *repo, const git_oid *id) NEVER_NULL;
/* Whether the commit has this path. A path below a submodule or a link counts too. */
bool repo_tracks(const Repo *repo, const git_oid *commit, const char *path);

/* The remote that a partial clone takes its files from, or NULL for a whole clone. */
char *repo_promisor(const Repo *repo);
/* Says why an object is missing, and which fetch brings it. Returns false. */
bool repo_fail_missing(const Repo *repo, const git_oid *id, Error *error);
/* "cannot ACTION PLACE: libgit2's reason", as the machine's fault. Returns false. */
bool fail_git(Error *error, const char *action, const char *place);

CommitName commit_name(const git_oid *id);
CommitName commit_short_name(const git_oid *id);
/* Whether the commit has this file, with just these contents, at `path` from its root. */
bool repo_holds(const Repo *repo, const git_oid *commit, const char *path, const char *file);
