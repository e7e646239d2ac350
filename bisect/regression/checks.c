#include "bisect/regression/checks.h"

#include "base/str.h"
#include "bisect/git/undone.h"
#include "bisect/regression/probe_batch.h"
#include "bisect/regression/weights.h"

static const Record *earlier_record(const Hunt *hunt, const TrackedFailure *tracked,
                                    const char *name, size_t run) {
    vec_each (record, &hunt->records)
        if (str_equal(details_of(&record->verdict)->check, name) &&
            record_observation(record, tracked) && run-- == 0)
            return record;
    return NULL;
}

/* Failures that need the same point share one probe, if that tried all of their sites. */
static const Record *probe_once(Task *task, Hunt *hunt, TrackedFailure *tracked,
                                ProbeRequest request, size_t run) {
    char *name = point_name(hunt, &request.point),
         *topic = str_format("%s at %s, %zu", name, tracked->failure.site, run);
    const Record *record = earlier_record(hunt, tracked, name, run);
    FindingRefs sought = tracked_findings(&tracked, 1);
    request.sought = &sought;
    if (!record && probe_batch(task, hunt, topic, &request, 1)) {
        record = &hunt->records.items[request.record];
        str_set(&details_of(&record->verdict)->check, str_dup(name));
    }
    vec_free(&sought);
    free(topic);
    free(name);
    return record;
}

/* The first record that is no pass, or the last; NULL if the run was halted. */
static const Record *probe_beside(Task *task, Hunt *hunt, TrackedFailure *tracked, Point point,
                                  const char *stage, double rate) {
    const Record *record = NULL;
    for (size_t run = 0; run < hunt_passes_needed(hunt, rate); run++) {
        record =
            probe_once(task, hunt, tracked,
                       (ProbeRequest){point, NO_CANDIDATE, .stage = stage, .clean = true}, run);
        if (!record || record_outcome(record, tracked) != OUTCOME_PASS)
            break;
    }
    return record;
}

static Outcome probe_commit(Task *task, Hunt *hunt, TrackedFailure *tracked, const git_oid *id,
                            double rate) {
    const Record *record = probe_beside(task, hunt, tracked, (Point){.commit = *id}, "check", rate);
    return record ? record_outcome(record, tracked) : OUTCOME_CANCELLED;
}

/* A culprit's parent can lie outside the range, on a branch that has not merged the old end. Only
 * then can the failure be older than the culprit. */
static bool mark_inherited(const Range *range, TrackedFailure *tracked, size_t culprit) {
    Bitset *merged = bitset_new(range->count), *branch = bitset_new(range->count);
    for (size_t end = 0; end < range->old_count; end++)
        bitset_add(merged, end);
    range_add_descendants(range, merged);
    bitset_add(branch, culprit);
    range_add_descendants(range, branch);
    bitset_subtract(branch, merged);
    bool marked = bitset_count(branch) > 0;
    if (tracked->inherited)
        bitset_unite(branch, tracked->inherited);
    free(tracked->inherited);
    tracked->inherited = branch;
    free(merged);
    return marked;
}

static bool check_parent(Task *task, Hunt *hunt, TrackedFailure *tracked, const git_oid *parent,
                         const HistoryAnswer *answer) {
    Outcome outcome = probe_commit(task, hunt, tracked, parent, answer->rate);
    if (outcome == OUTCOME_CANCELLED)
        return false;
    char *child = candidates_label(hunt->candidates, answer->culprit);
    char *sentence = str_format("%s, a parent of %s from before the range, %s.",
                                commit_short_name(parent).text, child,
                                outcome == OUTCOME_PASS   ? "passes"
                                : outcome == OUTCOME_FAIL ? "fails with this signature"
                                                          : "cannot be tested");
    strlist_add_once(&tracked->evidence, sentence);
    free(sentence);
    free(child);
    return outcome == (hunt->settings->find_fix ? OUTCOME_PASS : OUTCOME_FAIL) &&
           mark_inherited(hunt->candidates->range, tracked, answer->culprit);
}

bool check_parents_outside(Task *task, Hunt *hunt, TrackedFailure *tracked) {
    const Range *range = hunt->candidates->range;
    HistoryAnswer answer = history_search_answer(hunt->search, tracked->number);
    git_commit *culprit =
        range && answer.status == HISTORY_FOUND && !range->first_parent
            ? repo_commit(hunt->candidates->repo, &range->ids[answer.culprit], hunt->run->error)
            : NULL;
    bool inherited = false;
    for (unsigned i = 0; culprit && !inherited && i < git_commit_parentcount(culprit); i++)
        if (range_find(range, git_commit_parent_id(culprit, i)) == NOT_IN_RANGE)
            inherited =
                check_parent(task, hunt, tracked, git_commit_parent_id(culprit, i), &answer);
    git_commit_free(culprit);
    history_answer_free(&answer);
    return inherited;
}

static bool was_probed(const Hunt *hunt, const TrackedFailure *tracked, size_t candidate) {
    vec_each (record, &hunt->records)
        if (record->candidate == candidate && record_outcome(record, tracked) != OUTCOME_CANCELLED)
            return true;
    return false;
}

/* Whether the culprit's change is gone at the merge, or something else that the failure depends on
 * differs there. */
static bool may_be_mended(const Hunt *hunt, const TrackedFailure *tracked, size_t culprit,
                          size_t merge) {
    const Candidates *candidates = hunt->candidates;
    const git_oid *from = &candidates->range->ids[culprit], *to = &candidates->range->ids[merge];
    PathSet files = weights_files(hunt, tracked);
    ChangeList changes = {0};
    bool touched = files.members.entries &&
                   !changes_between(candidates->repo, from, to, &changes, &(Error){0});
    vec_each (change, &changes)
        touched = touched || path_set_has(&files, change->path);
    changes_free(&changes);
    path_set_free(&files);
    return touched || change_is_undone(candidates->repo, from, to);
}

bool check_merge(Task *task, Hunt *hunt, TrackedFailure *tracked) {
    const Candidates *candidates = hunt->candidates;
    if (!candidates->range || hunt->flaky)
        return false;
    HistoryAnswer answer = history_search_answer(hunt->search, tracked->number);
    size_t culprit = answer.culprit;
    history_answer_free(&answer);
    size_t merge =
        culprit == HISTORY_NONE ? NOT_IN_RANGE : range_merge_of(candidates->range, culprit);
    if (merge == NOT_IN_RANGE || candidates_is_parent(candidates, culprit, merge) ||
        bitset_has(candidates->skipped, merge) || was_probed(hunt, tracked, merge) ||
        !may_be_mended(hunt, tracked, culprit, merge))
        return false;
    ProbeRequest request = {candidates_point(candidates, merge), merge, .stage = "check"};
    return probe_once(task, hunt, tracked, request, 0) != NULL;
}

Outcome check_good_itself(Task *task, Hunt *hunt, TrackedFailure *tracked) {
    return probe_commit(task, hunt, tracked, &hunt->candidates->range->good, 1);
}

RevertCheck check_revert(Task *task, Hunt *hunt, TrackedFailure *tracked,
                         const HistoryAnswer *answer) {
    const Candidates *candidates = hunt->candidates;
    Point point = candidates_point(candidates, candidates->count - 1);
    point.reverted = candidates->range->ids[answer->culprit];
    const Record *record = probe_beside(task, hunt, tracked, point, "revert", answer->rate);
    if (!record)
        return REVERT_NOT_TRIED;
    Outcome outcome = record_outcome(record, tracked);
    bool find_fix = hunt->settings->find_fix,
         confirms = outcome == (find_fix ? OUTCOME_FAIL : OUTCOME_PASS);
    CommitName bad = commit_short_name(&point.commit);
    if (outcome == OUTCOME_UNKNOWN) {
        strlist_take(&tracked->evidence,
                     str_format("Reverting it on %s tells nothing: %s.", bad.text,
                                str_or(details_of(&record->verdict)->note,
                                       "that fails in another way, or cannot be tested")));
        return details_of(&record->verdict)->conflicts ? REVERT_CONFLICTS : REVERT_UNKNOWN;
    }
    strlist_take(&tracked->evidence,
                 str_format("With it reverted, %s %s%s%s.", bad.text, confirms ? "" : "still ",
                            outcome == OUTCOME_PASS ? "passes" : "fails",
                            confirms ? "" : ", so a later commit has the same effect"));
    return confirms ? REVERT_CONFIRMS : REVERT_CONTRADICTS;
}
