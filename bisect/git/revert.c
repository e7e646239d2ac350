/* Reverts a commit in memory. The few objects that this makes go to a checkout's own repository. */
#include "bisect/git/checkout.h"

#include <git2/sys/odb_backend.h>

static void list_conflicts(git_index *index, StrList *conflicts) {
    for (size_t i = 0; i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        if (git_index_entry_is_conflict(entry))
            strlist_add_once(conflicts, entry->path);
    }
}

/* The commit takes the names and dates of its parent. Its id is then the same in every run, so a
 * toolchain that was built from it is found in the cache again. */
static bool commit_index(git_repository *own, git_index *index, const git_commit *parent,
                         git_oid *made) {
    git_oid tree_id;
    git_tree *tree = NULL;
    bool committed = git_index_write_tree_to(&tree_id, index, own) == 0 &&
                     git_tree_lookup(&tree, own, &tree_id) == 0 &&
                     git_commit_create_v(made, own, NULL, git_commit_author(parent),
                                         git_commit_committer(parent), NULL, "Revert the culprit\n",
                                         tree, 1, parent) == 0;
    git_tree_free(tree);
    return committed;
}

/* Writing an object that the user has already would renew the time of their file. */
static bool spare_borrowed_objects(git_repository *own) {
    git_odb *objects = NULL;
    bool opened = git_repository_odb(&objects, own) == 0;
    git_odb_backend *backend;
    for (size_t i = 0; opened && i < git_odb_num_backends(objects); i++)
        if (git_odb_get_backend(&backend, objects, i) == 0)
            backend->freshen = NULL;
    git_odb_free(objects);
    return opened;
}

bool checkout_make_revert(const Checkout *checkout, const git_oid *culprit, const git_oid *onto,
                          git_oid *reverted, StrList *conflicts, Error *error) {
    Repo *repo = repo_open_exactly(checkout->folder, 0);
    git_repository *own = repo ? repo->git : NULL;
    git_commit *undone = NULL, *base = NULL;
    git_index *index = NULL;
    bool made =
        own && spare_borrowed_objects(own) && git_commit_lookup(&undone, own, culprit) == 0 &&
        git_commit_lookup(&base, own, onto) == 0 &&
        git_revert_commit(&index, own, undone, base, git_commit_parentcount(undone) > 1, NULL) == 0;
    if (made && git_index_has_conflicts(index))
        list_conflicts(index, conflicts);
    else
        made = made && commit_index(own, index, base, reverted);
    if (!made)
        fail_git(error, "revert", commit_short_name(culprit).text);
    git_index_free(index);
    git_commit_free(base);
    git_commit_free(undone);
    repo_free(repo);
    return made;
}
