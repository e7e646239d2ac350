/* Finds the objects of a submodule. Over history submodules move and go, so those that are not at
 * their path are looked for among all that git keeps under .git/modules. */
#include "bisect/git/submodule.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/git/changes.h"

enum { DEEPEST_NAME = 8 };

static Repo *find_holder(const char *folder, const git_oid *pin, int depth) {
    if (path_exists_in(folder, "HEAD") && path_exists_in(folder, "objects")) {
        Repo *repo = repo_open_exactly(folder, GIT_REPOSITORY_OPEN_BARE);
        if (repo && git_odb_exists(repo->objects, pin))
            return repo;
        repo_free(repo);
        return NULL;
    }
    Repo *holder = NULL;
    StrList names = folder_list(folder);
    for (size_t i = 0; i < names.count && !holder && depth < DEEPEST_NAME; i++) {
        char *inner = path_join(folder, names.items[i]);
        holder = find_holder(inner, pin, depth + 1);
        free(inner);
    }
    strlist_free(&names);
    return holder;
}

static Repo *find_in_modules(const char *git_folder, const git_oid *pin) {
    char *modules = path_join(git_folder, "modules");
    Repo *holder = find_holder(modules, pin, 0);
    free(modules);
    return holder;
}

Repo *submodule_open(const Repo *repo, const char *path, const git_oid *pin) {
    char *folder = path_join(repo->top, path);
    Repo *in_place = repo_open_exactly(folder, 0);
    free(folder);
    if (in_place && git_odb_exists(in_place->objects, pin))
        return in_place;
    Repo *holder = find_in_modules(git_repository_path(repo->git), pin);
    if (!holder && git_repository_is_worktree(repo->git))
        holder = find_in_modules(git_repository_commondir(repo->git), pin);
    if (!holder)
        return in_place;
    repo_free(in_place);
    return holder;
}

bool submodule_is_at(const Repo *repo, const git_oid *commit, const char *path) {
    git_tree *tree = repo_tree(repo, commit, &(Error){0});
    git_tree_entry *entry = NULL;
    bool is_submodule = tree && git_tree_entry_bypath(&entry, tree, path) == 0 &&
                        git_tree_entry_type(entry) == GIT_OBJECT_COMMIT;
    git_tree_entry_free(entry);
    git_tree_free(tree);
    return is_submodule;
}

/* As compilers, linkers, CMake, ninja, make, shells and Python put it. */
static bool says_file_is_missing(const char *text) {
    static const char *const PHRASES[] = {"No such file",   "not found",       "cannot find",
                                          "could not find", "does not exist",  "does not contain",
                                          "no known rule",  "No rule to make", "No module named",
                                          "cannot open",    "submodule"};
    for (size_t i = 0; text && i < COUNT_OF(PHRASES); i++)
        if (strcasestr(text, PHRASES[i]))
            return true;
    return false;
}

static bool may_be_needed(const char *path, const Finding *finding, const ChangeList *changes) {
    vec_each (change, changes)
        if (str_equal(change->path, path))
            return true;
    char *folder = str_format("%s/", path);
    bool named = finding->excerpt && strstr(finding->excerpt, folder);
    free(folder);
    return named || says_file_is_missing(finding->message) ||
           (finding->stage == STAGE_CONFIGURE && says_file_is_missing(finding->excerpt));
}

bool submodule_check_unneeded(const Repo *repo, const StrList *uncloned, const Finding *finding,
                              const git_oid *culprit, Error *error) {
    ChangeList changes = {0};
    bool unneeded = !uncloned->count || !culprit || changes_of(repo, culprit, &changes, error);
    vec_each (path, uncloned)
        if (unneeded && may_be_needed(*path, finding, &changes))
            unneeded = fail_input(
                error,
                "the submodule %s is not cloned, and that may be why this fails: %.300s\n"
                "Clone it:\n  git -C %s submodule update --init --recursive",
                *path, finding->message ? finding->message : "", repo->word);
    changes_free(&changes);
    return unneeded;
}
