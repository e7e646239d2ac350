/* Compares the lines of a commit's diff with the files of a later commit. */
#include "bisect/git/undone.h"

#include <string.h>

/* A line this short, such as a lone brace, is found in any file and so proves nothing. */
enum { TRIVIAL_LINE = 2 };

/* NULL if the tree has no such file. */
static git_blob *blob_at(const Repo *repo, const git_tree *tree, const char *path) {
    git_tree_entry *entry = NULL;
    git_blob *blob = NULL;
    if (git_tree_entry_bypath(&entry, tree, path) == 0)
        git_blob_lookup(&blob, repo->git, git_tree_entry_id(entry));
    git_tree_entry_free(entry);
    return blob;
}

static bool blob_holds(const git_blob *blob, const git_diff_line *line) {
    return blob && memmem(git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob), line->content,
                          line->content_len);
}

static bool is_undone_in(git_patch *patch, const git_blob *later) {
    size_t added = 0, removed = 0;
    git_patch_line_stats(NULL, &added, &removed, patch);
    const git_diff_line *line;
    for (size_t hunk = 0; hunk < git_patch_num_hunks(patch); hunk++)
        for (size_t at = 0; git_patch_get_line_in_hunk(&line, patch, hunk, at) == 0; at++)
            if (added ? line->origin == GIT_DIFF_LINE_ADDITION &&
                            line->content_len > TRIVIAL_LINE && blob_holds(later, line)
                      : line->origin == GIT_DIFF_LINE_DELETION && !blob_holds(later, line))
                return false;
    return true;
}

bool change_is_undone(const Repo *repo, const git_oid *commit, const git_oid *later) {
    Error unread = {0};
    git_commit *change = repo_commit(repo, commit, &unread);
    const git_oid *parent = change ? git_commit_parent_id(change, 0) : NULL;
    git_tree *before = parent ? repo_tree(repo, parent, &unread) : NULL,
             *after = repo_tree(repo, commit, &unread), *now = repo_tree(repo, later, &unread);
    git_diff *diff = NULL;
    bool undone =
        unread.status || git_diff_tree_to_tree(&diff, repo->git, before, after, NULL) != 0;
    for (size_t i = 0; !undone && i < git_diff_num_deltas(diff); i++) {
        const git_diff_file *file = &git_diff_get_delta(diff, i)->new_file;
        git_blob *blob = blob_at(repo, now, file->path);
        git_patch *patch = NULL;
        if (!blob || !git_oid_equal(git_blob_id(blob), &file->id))
            undone =
                git_patch_from_diff(&patch, diff, i) != 0 || !patch || is_undone_in(patch, blob);
        git_patch_free(patch);
        git_blob_free(blob);
    }
    git_diff_free(diff);
    git_tree_free(now);
    git_tree_free(after);
    git_tree_free(before);
    git_commit_free(change);
    return undone;
}
