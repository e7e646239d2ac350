#include "bisect/git/hunks.h"

enum { CONTEXT_LINES = 3 };

/* A side with no lines is numbered by the line before it, and is renumbered here by the line after,
 * so that each side ends just before start + lines. */
static int add_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *hunks) {
    (void)delta;
    vec_push((Hunks *)hunks, (Hunk){hunk->old_start + !hunk->old_lines, hunk->old_lines,
                                    hunk->new_start + !hunk->new_lines, hunk->new_lines});
    return 0;
}

Hunks hunks_between(const Repo *repo, const git_oid *old, const git_oid *new) {
    Hunks hunks = {0};
    git_blob *before = NULL, *after = NULL;
    git_diff_options how;
    git_diff_options_init(&how, GIT_DIFF_OPTIONS_VERSION);
    how.context_lines = 0;
    if ((git_oid_is_zero(old) || git_blob_lookup(&before, repo->git, old) == 0) &&
        (git_oid_is_zero(new) || git_blob_lookup(&after, repo->git, new) == 0))
        git_diff_blobs(before, NULL, after, NULL, &how, NULL, NULL, add_hunk, NULL, &hunks);
    git_blob_free(before);
    git_blob_free(after);
    return hunks;
}

long hunks_old_line(const Hunks *hunks, long new_line) {
    long old_line = new_line;
    vec_each (hunk, hunks) {
        long past = new_line - (hunk->new_start + hunk->new_lines);
        if (new_line >= hunk->new_start)
            old_line = past < 0 ? hunk->old_start : hunk->old_start + hunk->old_lines + past;
    }
    return old_line;
}

bool hunks_show(const Hunks *hunks, long new_line) {
    vec_each (hunk, hunks)
        if (new_line >= hunk->new_start - CONTEXT_LINES &&
            new_line < hunk->new_start + hunk->new_lines + CONTEXT_LINES)
            return true;
    return false;
}
