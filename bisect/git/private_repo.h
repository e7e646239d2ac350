/* The .git folder of a private checkout. */
#pragma once

#include "bisect/git/repo.h"

/* Makes it a repository with the objects, references and filters of `repo`, and HEAD at `commit`.
 * This also clears what a killed or careless script left there. The index is kept. */
bool private_repo_write(const Repo *repo, const char *git_folder, const git_oid *commit,
                        Error *error);
