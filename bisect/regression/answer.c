#include "bisect/regression/answer.h"

#include "base/str.h"
#include "bisect/git/culprit.h"
#include "bisect/git/submodule.h"
#include "bisect/regression/checks.h"
#include "bisect/regression/confirm.h"
#include "bisect/regression/next.h"
#include "bisect/regression/weights.h"

enum { MOST_FILES = 50 };

typedef struct {
    Task *task;
    Hunt *hunt;
    TrackedFailure *tracked;
    HistoryAnswer answer;
    Finding *finding;
} Conclusion;

static const char *noun(const Hunt *hunt) {
    return hunt->candidates->range ? "commit" : "toolchain";
}

/* Whether one finding of the result stands for both. */
static bool share_a_finding(const Hunt *hunt, const TrackedFailure *one,
                            const TrackedFailure *other) {
    return hunt->request->answers_each_site ? one == other : one->first_alike == other->first_alike;
}

Finding *answer_add_finding(Hunt *hunt, const TrackedFailure *tracked) {
    Finding *finding = finding_copy(tracked->failure.finding);
    vec_push(&hunt->result->findings, finding);
    finding->together = finding->matched = false;
    strlist_free(&finding->mentions);
    strlist_free(&finding->categories);
    strlist_add_all(&finding->categories, &finding->affected);
    vec_each_pointer (other, &hunt->failures)
        if (share_a_finding(hunt, other, tracked))
            strlist_add_all(&finding->categories, &other->failure.finding->categories);
    strlist_sort(&finding->categories);
    finding->regression.searched = hunt->candidates->range ? SEARCHED_COMMITS : SEARCHED_TOOLCHAINS;
    return finding;
}

/* Lists the changed files that the failure depends on, or all of them if none is known to matter.
 */
static void list_files(const Conclusion *conclusion, Culprit *culprit) {
    Hunt *hunt = conclusion->hunt;
    const git_oid *id = &hunt->candidates->range->ids[conclusion->answer.culprit];
    ChangeList changes = {0};
    changes_of(hunt->candidates->repo, id, &changes, &(Error){0});
    PathSet depends = weights_files(hunt, conclusion->tracked);
    size_t relevant = 0, listed = 0;
    vec_each (change, &changes)
        relevant += path_set_has(&depends, change->path);

    vec_each (change, &changes) {
        if ((!relevant || path_set_has(&depends, change->path)) && listed++ < MOST_FILES)
            strlist_add(&culprit->files, change->path);
        if (!git_oid_is_zero(&change->from) &&
            (!relevant || hunt->workspaces.spec->command || path_set_has(&depends, change->path)))
            next_inside_submodule(hunt, id, change, conclusion->finding);
    }
    if (listed > MOST_FILES)
        answer_say(&conclusion->finding->notes,
                   str_format("Only %d of its %zu files are listed.", MOST_FILES, listed));
    path_set_free(&depends);
    changes_free(&changes);
}

static void describe_culprit(const Conclusion *conclusion) {
    Hunt *hunt = conclusion->hunt;
    const Candidates *candidates = hunt->candidates;
    size_t culprit = conclusion->answer.culprit;
    Regression *regression = &conclusion->finding->regression;
    *(candidates->range ? &regression->commit : &regression->toolchain) =
        candidates_name(candidates, culprit);
    answer_evidence(hunt, conclusion->tracked, culprit, conclusion->finding);
    if (!candidates->range) {
        next_between_toolchains(conclusion->task, hunt, culprit - 1, culprit);
        return;
    }
    if (candidates_moves_suite(candidates))
        submodule_check_unneeded(candidates->repo, &hunt->workspaces.uncloned, conclusion->finding,
                                 &candidates->range->ids[culprit], hunt->run->error);
    weights_explain(conclusion->tracked, culprit, &regression->evidence);
    regression->culprit = culprit_describe(candidates->repo, candidates->range, culprit);
    list_files(conclusion, regression->culprit);
    next_inside_merge(hunt, culprit);
    if (candidates->off_path && bitset_has(candidates->off_path, culprit))
        answer_say(&conclusion->finding->notes, str_dup("It touches nothing that --path names."));
    if (hunt->settings->verify_revert && !run_halted(conclusion->task, hunt->run))
        regression->revert =
            check_revert(conclusion->task, hunt, conclusion->tracked, &conclusion->answer);
}

static void describe_old_end(const Conclusion *conclusion) {
    Hunt *hunt = conclusion->hunt;
    const Range *range = hunt->candidates->range;
    size_t end = conclusion->answer.boundary;
    char *label = candidates_label(hunt->candidates, end);
    bool is_good = !range || git_oid_equal(&range->ids[end], &range->good),
         find_fix = hunt->settings->find_fix;
    Outcome at_good = is_good ? OUTCOME_FAIL : OUTCOME_CANCELLED;
    if (!is_good && !find_fix && !run_halted(conclusion->task, hunt->run))
        at_good = check_good_itself(conclusion->task, hunt, conclusion->tracked);
    conclusion->finding->regression.already_at_good =
        optional_flag(at_good == OUTCOME_FAIL && !find_fix);
    answer_say(&conclusion->finding->regression.evidence,
               str_format("%s%s %s.", label, is_good ? "" : ", where the two ends part,",
                          find_fix ? "does not fail" : "fails already"));
    if (at_good == OUTCOME_PASS) {
        result_set_inconclusive(
            hunt->result, "A failure is older than the range: %s has a fix that the bad end lacks.",
            commit_short_name(&range->good).text);
        next_find_fix(hunt, &range->ids[end], &range->good);
    }
    result_set_inconclusive(
        hunt->result,
        find_fix ? "A failure is not there at %s; start from a %s that has it."
                 : "A failure is there already at %s; start from an older %s to trace it.",
        label, noun(hunt));
    free(label);
}

static bool is_hidden_by_another_failure(const Conclusion *conclusion) {
    vec_each (record, &conclusion->hunt->records)
        if (record->verdict.outcome == OUTCOME_FAIL &&
            record_outcome(record, conclusion->tracked) == OUTCOME_UNKNOWN)
            vec_each (candidate, &conclusion->answer.candidates)
                if (*candidate == record->candidate)
                    return true;
    return false;
}

static void describe_doubt(const Conclusion *conclusion) {
    Hunt *hunt = conclusion->hunt;
    const HistoryAnswer *answer = &conclusion->answer;
    if (answer->status == HISTORY_NO_CHANGE) {
        char *end = candidates_label(hunt->candidates, hunt->candidates->count - 1);
        result_set_inconclusive(hunt->result, "A failure %s at %s.",
                                hunt->settings->find_fix ? "is still there" : "did not show again",
                                end);
        answer_say(&conclusion->finding->regression.evidence,
                   str_format("%s %s.", end, hunt->settings->find_fix ? "still fails" : "passes"));
        free(end);
        return;
    }
    if (answer->status == HISTORY_UNTESTABLE)
        result_set_inconclusive(
            hunt->result,
            "%zu %ss are left, which could not be told apart: they were skipped, cannot be "
            "tested, or fail in another way.",
            answer->candidates.count, noun(hunt));
    else if (!run_halted(conclusion->task, hunt->run))
        result_set_inconclusive(hunt->result, "The search ended with %zu %ss left.",
                                answer->candidates.count, noun(hunt));
    if (answer->boundary != HISTORY_NONE)
        answer_evidence(hunt, conclusion->tracked, answer->boundary, conclusion->finding);
    if (is_hidden_by_another_failure(conclusion) && !hunt->settings->any_failure && !hunt->match)
        next_any_failure(hunt);
}

static void add_notes(const Conclusion *conclusion) {
    Hunt *hunt = conclusion->hunt;
    vec_each (reworder, &conclusion->tracked->reworders) {
        char *label = candidates_label(hunt->candidates, *reworder);
        strlist_take(&conclusion->finding->regression.reworded_by,
                     candidates_name(hunt->candidates, *reworder));
        size_t wording = (size_t)(reworder - conclusion->tracked->reworders.items) + 1;
        answer_say(
            &conclusion->finding->notes,
            str_format("%s is taken to have changed only the message: on its other side the same "
                       "source fails with \"%s\". If that is another failure, %s is the answer.",
                       label, conclusion->tracked->failure.wordings.items[wording], label));
        free(label);
    }
    if (conclusion->answer.came_and_went)
        answer_say(&conclusion->finding->notes,
                   str_dup("It came and went more than once; this is the change that lasts to the "
                           "end of the range."));
    if (hunt->flaky)
        conclusion->finding->regression.confidence = conclusion->answer.confidence;
    vec_each (sentence, &conclusion->tracked->evidence)
        answer_say(&conclusion->finding->regression.evidence, str_dup(*sentence));
}

/* A signature's finding is about where it first came in, or where the last of it went away. What is
 * new in the range counts before what was there already. */
static bool outranks(const Hunt *hunt, const HistoryAnswer *one, const HistoryAnswer *other) {
    if (!one->candidates.count || !other->candidates.count)
        return one->candidates.count > other->candidates.count;
    size_t ours = one->candidates.items[one->candidates.count - 1],
           theirs = other->candidates.items[other->candidates.count - 1];
    if (ours == theirs)
        return one->candidates.count < other->candidates.count;
    return hunt->settings->find_fix ? ours > theirs : ours < theirs;
}

static void describe_other_site(const Conclusion *conclusion, const TrackedFailure *other) {
    const Hunt *hunt = conclusion->hunt;
    HistoryAnswer answer = history_search_answer(hunt->search, other->number);
    const StrList *names = &other->failure.finding->categories;
    char *where = names->count ? strlist_join(names, " with ") : str_dup("shared code");
    char *label =
        answer.culprit == HISTORY_NONE ? NULL : candidates_label(hunt->candidates, answer.culprit);
    if (label && answer.culprit != conclusion->answer.culprit)
        answer_say(&conclusion->finding->notes,
                   str_format("In %s it %s with %s.", where,
                              hunt->settings->find_fix ? "went away" : "came", label));
    else if (!label && answer.status != conclusion->answer.status)
        answer_say(&conclusion->finding->notes,
                   str_format("In %s it %s.", where,
                              answer.status == HISTORY_AT_OLD_END
                                  ? "is there already at the old end"
                              : answer.status == HISTORY_NO_CHANGE ? "is still there"
                                                                   : "was not traced"));
    free(label);
    free(where);
    history_answer_free(&answer);
}

static Conclusion choose_site(Task *task, Hunt *hunt, TrackedFailure *first) {
    Conclusion best = {task, hunt, first, history_search_answer(hunt->search, first->number), NULL};
    vec_each (other, &hunt->numbered) {
        if (*other == first || !share_a_finding(hunt, *other, first))
            continue;
        HistoryAnswer answer = history_search_answer(hunt->search, (*other)->number);
        bool better = outranks(hunt, &answer, &best.answer);
        history_answer_free(better ? &best.answer : &answer);
        if (better)
            best = (Conclusion){task, hunt, *other, answer, NULL};
    }
    return best;
}

static void conclude(Task *task, Hunt *hunt, TrackedFailure *first) {
    Conclusion conclusion = choose_site(task, hunt, first);
    conclusion.finding = answer_add_finding(hunt, conclusion.tracked);
    HistoryStatus status = conclusion.answer.status;
    vec_each (candidate, &conclusion.answer.candidates)
        strlist_take(&conclusion.finding->regression.candidates,
                     candidates_name(hunt->candidates, *candidate));
    if (!answer_is_confirmed(hunt, conclusion.tracked, &conclusion.answer))
        answer_say(
            &conclusion.finding->notes,
            str_dup("The run ended before a clean build could confirm what the search saw."));
    else if (status == HISTORY_FOUND)
        describe_culprit(&conclusion);
    else if (status == HISTORY_AT_OLD_END)
        describe_old_end(&conclusion);
    else
        describe_doubt(&conclusion);
    add_notes(&conclusion);
    vec_each (other, &hunt->numbered)
        if (*other != conclusion.tracked && share_a_finding(hunt, *other, first))
            describe_other_site(&conclusion, *other);
    double *lowest = &hunt->result->confidence;
    if (conclusion.answer.confidence < (*lowest > 0 ? *lowest : 1))
        *lowest = conclusion.answer.confidence;
    history_answer_free(&conclusion.answer);
}

void answer_findings(Task *task, Hunt *hunt) {
    hunt->result->status = RESULT_ISOLATED;
    vec_each (tracked, &hunt->numbered)
        if ((*tracked)->first_alike == *tracked || hunt->request->answers_each_site)
            conclude(task, hunt, *tracked);
}
