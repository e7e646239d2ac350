#include "bisect/git/hunks.h"

#include <ctype.h>
#include <string.h>

enum { CONTEXT_LINES = 3 };

/* A side with no lines is numbered by the line before it, and is renumbered here by the line after,
 * so that each side ends just before start + lines. */
Hunk hunk_begin(const git_diff_hunk *header) {
    return (Hunk){header->old_start + !header->old_lines, header->old_lines,
                  header->new_start + !header->new_lines, .new_lines = header->new_lines};
}

/* As in git, a function starts at a line that starts with a letter. */
void hunk_add_line(Hunk *hunk, const git_diff_line *line) {
    if (hunk->has_text || !line->content_len || strchr("\r\n", *line->content))
        return;
    hunk->has_text = true;
    hunk->adds_function = !hunk->old_lines && isalpha((unsigned char)*line->content) &&
                          memchr(line->content, '(', line->content_len);
}

static int add_hunk(const git_diff_delta *delta, const git_diff_hunk *header, void *hunks) {
    (void)delta;
    vec_push((Hunks *)hunks, hunk_begin(header));
    return 0;
}

static int add_line(const git_diff_delta *delta, const git_diff_hunk *header,
                    const git_diff_line *line, void *payload) {
    (void)delta, (void)header;
    Hunks *hunks = payload;
    hunk_add_line(&hunks->items[hunks->count - 1], line);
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
        git_diff_blobs(before, NULL, after, NULL, &how, NULL, NULL, add_hunk, add_line, &hunks);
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
    vec_each (hunk, hunks) {
        long context = hunk->adds_function ? 0 : CONTEXT_LINES;
        if (new_line >= hunk->new_start - context &&
            new_line < hunk->new_start + hunk->new_lines + context)
            return true;
    }
    return false;
}
