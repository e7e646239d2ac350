/* Reads a culprit's author, date, subject, merge and pull request out of the history. */
#include "bisect/git/culprit.h"

#include <regex.h>
#include <time.h>

#include "base/str.h"

long culprit_pull_request(const char *message) {
    /* A merge's subject, a squashed commit's, and trailers. */
    const char *patterns[] = {
        "^Merge pull request #([0-9]{1,9})", "^[^\n]*\\(#([0-9]{1,9})\\) *(\r?\n|$)",
        "\nSee merge request [^ \n]*!([0-9]{1,9})", "\nPull Request: [^ \n]*/pull/([0-9]{1,9})"};
    long number = 0;
    for (size_t i = 0; i < COUNT_OF(patterns) && !number; i++) {
        regex_t pattern;
        regmatch_t groups[2];
        if (regcomp(&pattern, patterns[i], REG_EXTENDED) != 0)
            continue;
        if (regexec(&pattern, message, COUNT_OF(groups), groups, 0) == 0)
            number = strtol(message + groups[1].rm_so, NULL, 10);
        regfree(&pattern);
    }
    return number;
}

/* ISO 8601, in the author's own zone. */
static char *date_text(git_time when) {
    time_t local = (time_t)(when.time + 60L * when.offset);
    struct tm parts = {0};
    char stamp[32] = "";
    if (gmtime_r(&local, &parts))
        strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", &parts);
    return str_format("%s%c%02d:%02d", stamp, when.offset < 0 ? '-' : '+', abs(when.offset) / 60,
                      abs(when.offset) % 60);
}

static void describe_commit(Culprit *culprit, git_commit *commit) {
    const git_signature *author = git_commit_author(commit);
    culprit->author = str_format("%s <%s>", author->name, author->email);
    culprit->date = date_text(author->when);
    culprit->subject = str_dup(git_commit_summary(commit));
}

Culprit *culprit_describe(const Repo *repo, const Range *range, size_t commit) {
    Culprit *culprit = mem_alloc(1, sizeof *culprit);
    size_t merged_at = range_merge_of(range, commit);
    git_commit *own = repo_commit(repo, &range->ids[commit], &(Error){0}), *merge = NULL;
    if (own)
        describe_commit(culprit, own);
    if (merged_at != NOT_IN_RANGE) {
        culprit->merge = str_dup(commit_name(&range->ids[merged_at]).text);
        merge = repo_commit(repo, &range->ids[merged_at], &(Error){0});
    }
    long number = merge ? culprit_pull_request(git_commit_message(merge)) : 0;
    if (!number && own)
        number = culprit_pull_request(git_commit_message(own));
    culprit->pull_request = (size_t)number;
    git_commit_free(merge);
    git_commit_free(own);
    return culprit;
}
