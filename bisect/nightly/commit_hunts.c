#include "bisect/nightly/commit_hunts.h"

#include "base/str.h"
#include "bisect/git/repo.h"
#include "bisect/nightly/moves.h"
#include "bisect/nightly/old_tools.h"
#include "bisect/result/query.h"

static bool has_commit(const Repo *repo, const char *name, git_oid *id) {
    return name && repo_resolve(repo, name, id, &(Error){0});
}

/* The state folder may not have lasted the night, so an unfinished hunt goes on from the candidates
 * that the history kept. For a flaky failure those were only the likeliest. */
static char *range_left(const Repo *repo, const Inquiries *inquiries, const char *good,
                        const char *bad, Blame owner) {
    const Inquiry *first = inquiries->items[0];
    const Regression *earlier = &first->stored->explanation->regression;
    const StrList *left = &earlier->candidates;
    bool resumes = left->count && (earlier->blame == BLAME_COMPILER) == (owner == BLAME_COMPILER) &&
                   !strlist_has(left, good);
    vec_each_pointer (inquiry, inquiries)
        resumes = resumes && !inquiry->finding->flaky;
    char *parent = resumes ? str_format("%s^", left->items[0]) : NULL;
    git_oid from, to;
    resumes =
        has_commit(repo, parent, &from) && has_commit(repo, left->items[left->count - 1], &to);
    free(parent);
    return resumes ? str_format("%s..%s", commit_name(&from).text, commit_name(&to).text)
                   : str_format("%s..%s", good, bad);
}

/* The sentences on what moved stay in front of the hunt's own evidence. */
static void take_answer(Inquiry *inquiry, const Finding *answer, Blame blame) {
    Finding *explanation = inquiry->stored->explanation;
    Regression *found = struct_copy(&REGRESSION_TYPE, &answer->regression);
    StrList evidence = {0};
    strlist_add_all(&evidence, &explanation->regression.evidence);
    strlist_add_all(&evidence, &found->evidence);
    strlist_free(&found->evidence);
    found->evidence = evidence;
    found->blame = blame;
    str_set(&found->toolchain, str_dup(explanation->regression.toolchain));
    struct_clear(&REGRESSION_TYPE, &explanation->regression);
    explanation->regression = *found;
    free(found);
    vec_each (note, &answer->notes)
        if (!strlist_has(&inquiry->finding->notes, *note))
            inquiry_note(inquiry, "%s", *note);
}

static void pass_on_next_commands(const Result *hunted, Result *result) {
    vec_each_pointer (next, &hunted->next)
        if (!strstr(next->command, " triage "))
            result_add_next(result, next->why, next->command);
}

static void drop_candidates(Inquiry *inquiry) {
    strlist_free(&inquiry->stored->explanation->regression.candidates);
}

static void conclude(Inquiry *inquiry, const Result *hunted, Blame owner) {
    const Finding *answer = inquiry_answer(inquiry, hunted);
    const char *whose = owner == BLAME_SUITE ? "suite" : "compiler";
    Regression *known = &inquiry->stored->explanation->regression;
    if (answer && answer->regression.already_at_good == FLAG_TRUE) {
        drop_candidates(inquiry);
        strlist_take(&known->evidence,
                     str_format("The %s as it was %s fails now too.", whose,
                                inquiry->added ? "in an earlier run" : "in the last good run"));
        if (owner == BLAME_SUITE)
            inquiry->suspects &= ~(unsigned)MOVED_SUITE;
    } else if (answer && answer->regression.candidates.count) {
        take_answer(inquiry, answer,
                    inquiry->postponed && owner == BLAME_SUITE ? BLAME_NOT_ASKED : owner);
    } else if (hunted && !inquiry->postponed) {
        drop_candidates(inquiry);
        inquiry_note(inquiry, "It did not show again in a clean checkout of the %s%s.", whose,
                     owner == BLAME_SUITE && inquiry_bad(inquiry)->modified
                         ? ", which lacks the changes that were not committed"
                         : "");
        inquiry->unconfirmed = true;
    }
}

/* A program that does not build keeps its discovered tests in a used build folder, but has none in
 * a clean one. So a build failure that did not show in its category may show in another. */
static bool may_show_elsewhere(const Inquiry *inquiry, const Result *hunted) {
    const Finding *finding = inquiry->finding;
    return hunted && !inquiry->surveys && !inquiry->postponed && finding->target &&
           finding->stage != STAGE_RUN && !inquiry_answer(inquiry, hunted);
}

/* Returns the inquiries that are left for a hunt that starts with a survey. */
static Inquiries hunt_once(Task *task, const Run *run, const Inquiries *inquiries, HuntRequest hunt,
                           Blame owner) {
    Inquiries left = {0};
    Result *hunted = inquiries_hunt(task, run, inquiries, hunt);
    vec_each_pointer (inquiry, inquiries) {
        inquiry->surveys = may_show_elsewhere(inquiry, hunted);
        if (inquiry->surveys)
            vec_push(&left, inquiry);
        else
            conclude(inquiry, hunted, owner);
    }
    if (hunted)
        pass_on_next_commands(hunted, inquiries->items[0]->request->result);
    result_free(hunted);
    return left;
}

static void hunt_range(Task *task, const Run *run, const Inquiries *inquiries, HuntRequest hunt,
                       char *range, Blame owner) {
    StrList operands = {0};
    strlist_take(&operands, range);
    hunt.operands = &operands;
    hunt.searched = SEARCHED_COMMITS;
    Inquiries left = hunt_once(task, run, inquiries, hunt, owner);
    Inquiries none = left.count ? hunt_once(task, run, &left, hunt, owner) : (Inquiries){0};
    vec_free(&none);
    vec_free(&left);
    strlist_free(&operands);
}

static void explain_missing_commit(const Repo *repo, const Inquiries *inquiries,
                                   const char *commit) {
    vec_each_pointer (inquiry, inquiries) {
        inquiry->postponed = true;
        if (git_repository_is_shallow(repo->git) == 1)
            inquiry_note(inquiry,
                         "Its commit cannot be searched for, because this is a shallow clone that "
                         "lacks %.*s. Run `git -C %s fetch --unshallow`, or check out with "
                         "fetch-depth: 0.",
                         short_id_length(commit), commit, repo->word);
        else
            inquiry_note(inquiry,
                         "Its commit cannot be searched for, because the branch was rewritten and "
                         "%.*s, where it last passed, is gone. Fetch that commit, or give "
                         "`ctsbisect commits` an older one.",
                         short_id_length(commit), commit);
    }
}

/* If the last good commit is gone, an earlier run's commit that passed will do. */
static const char *good_commit(const Repo *repo, const Inquiry *inquiry, git_oid *id) {
    const Series *series = &inquiry->request->history->series;
    uint8_t *timeline = timeline_of(series, inquiry->stored);
    const char *found = NULL;
    for (size_t run = inquiry->stretch.last_good + 1;
         !found && run-- && !seen_failing(timeline[run]);) {
        const char *commit = series->runs.items[run].circumstances->shown->commit;
        bool good = timeline[run] == SEEN_PASS || inquiry->added;
        found = good && has_commit(repo, commit, id) ? commit : NULL;
    }
    free(timeline);
    return found;
}

static void hunt_in(Task *task, const Run *run, const Inquiries *inquiries, const Repo *repo) {
    const Inquiry *first = inquiries->items[0];
    git_oid good, bad;
    bool has_bad =
        has_commit(repo, inquiry_bad(first)->shown->commit, &bad) || has_commit(repo, "HEAD", &bad);
    if (!has_bad || !good_commit(repo, first, &good) || git_oid_equal(&good, &bad)) {
        explain_missing_commit(repo, inquiries, inquiry_good(first)->shown->commit);
        return;
    }
    HuntRequest hunt = first->request->hunt;
    RegressionSettings settings = *hunt.settings;
    settings.repo = repo->top;
    settings.toolchain_build = NULL;
    hunt.settings = &settings;
    bool rewritten = git_repository_is_shallow(repo->git) != 1 &&
                     git_graph_descendant_of(repo->git, &bad, &good) == 0;
    vec_each_pointer (inquiry, inquiries) {
        hunt.doubts_good |= inquiry->suspects != MOVED_SUITE;
        if (rewritten)
            inquiry_note(inquiry,
                         "The branch was rewritten: %s, where it last passed, does not lead up to "
                         "%s. So the search starts where the two part.",
                         commit_short_name(&good).text, commit_short_name(&bad).text);
    }
    hunt_range(
        task, run, inquiries, hunt,
        range_left(repo, inquiries, commit_name(&good).text, commit_name(&bad).text, BLAME_SUITE),
        BLAME_SUITE);
}

void hunt_suite_commits(Task *task, const Run *run, const Inquiries *inquiries) {
    const Inquiry *first = inquiries->items[0];
    const Result *result = first->request->result;
    const char *good = inquiry_good(first)->shown->commit, *bad = inquiry_bad(first)->shown->commit;
    if (!good || !bad || str_equal(good, bad) || suite_kind_is(result, "binaries"))
        return;
    Error error = {0};
    const RunSubject *subject = &first->request->history->subject;
    char *source = circumstances_source(subject, result);
    Repo *repo = repo_open(str_or(subject->repo, str_or(source, ".")), &error);
    free(source);
    if (repo)
        hunt_in(task, run, inquiries, repo);
    else
        vec_each_pointer (inquiry, inquiries) {
            inquiry_note(inquiry, "Its commit cannot be searched for: %s", error.message);
            inquiry->postponed = true;
        }
    repo_free(repo);
}

/* LLVM prints its full id after the address of its repository. */
static char *commit_of_compiler(const Circumstances *circumstances) {
    for (const char *at = str_or(circumstances->shown->toolchain, ""); *at;) {
        size_t digits = strspn(at, "0123456789abcdef");
        if (digits == ID_LENGTH)
            return str_slice(at, digits);
        at += digits ? digits : 1;
    }
    return NULL;
}

static void hunt_between_compilers(Task *task, const Run *run, const Inquiries *inquiries,
                                   const char *good, const char *bad) {
    const TriageRequest *request = inquiries->items[0]->request;
    Swap swap;
    Error error = {0};
    Repo *repo = repo_open(request->hunt.settings->repo, &error);
    if (repo && swap_any_compiler(&swap, request)) {
        HuntRequest hunt = request->hunt;
        hunt.suite = &swap.suite;
        hunt_range(task, run, inquiries, hunt,
                   range_left(repo, inquiries, good, bad, BLAME_COMPILER), BLAME_COMPILER);
        swap_free(&swap);
    } else {
        vec_each_pointer (inquiry, inquiries) {
            inquiry_note(inquiry, "The compiler's commits cannot be searched: %s",
                         repo ? "it is not installed in a prefix of its own." : error.message);
            inquiry->postponed = true;
        }
    }
    repo_free(repo);
}

void hunt_compiler_commits(Task *task, const Run *run, const Inquiries *inquiries) {
    const Inquiry *first = inquiries->items[0];
    char *good = commit_of_compiler(inquiry_good(first)),
         *bad = commit_of_compiler(inquiry_bad(first));
    bool named = good && bad && !str_equal(good, bad),
         builds = first->request->hunt.settings->toolchain_build;
    if (named && builds)
        hunt_between_compilers(task, run, inquiries, good, bad);
    vec_each_pointer (inquiry, inquiries) {
        inquiry->postponed |= named && !builds;
        if (named && !builds)
            inquiry_note(inquiry,
                         "With --repo and --toolchain-build, triage would search the compiler's "
                         "commits %.*s..%.*s.",
                         short_id_length(good), good, short_id_length(bad), bad);
        else if (!named && builds)
            inquiry_note(inquiry, "The compiler's commits were not searched, because its version "
                                  "names no commit, or the same one on both nights.");
    }
    free(good);
    free(bad);
}
