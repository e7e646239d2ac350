#include "bisect/regression/checks.h"

#include <math.h>

#include "base/str.h"
#include "bisect/git/undone.h"
#include "bisect/regression/probe_batch.h"
#include "bisect/regression/search.h"
#include "bisect/regression/weights.h"

enum { MOST_REPEATS = 100 };

static size_t runs_to_trust_a_pass(const Trace *trace, double rate) {
    if (!trace->options->flaky || rate >= 1)
        return 1;
    return (size_t)fmax(
        1, fmin(MOST_REPEATS, ceil(log(1 - trace->options->confidence) / log(1 - rate))));
}

static const Record *earlier_record(const Trace *trace, const Lead *lead, const char *name,
                                    size_t run) {
    vec_each (record, &trace->records)
        if (str_equal(json_text(record->verdict.details, "check"), name) &&
            record_sighting(record, lead) && run-- == 0)
            return record;
    return NULL;
}

/* Leads that ask about one point share the answer, where a probe speaks for them all. */
static const Record *probe_once(Task *task, Trace *trace, Lead *lead, Ask ask, size_t run) {
    char *name = ask_name(&ask.point),
         *topic = str_format("%s at %s, %zu", name, lead->failure.site, run);
    const Record *record = earlier_record(trace, lead, name, run);
    cJSON *sought = search_sought(&lead, 1);
    ask.sought = sought;
    if (!record && ask_all(task, trace, topic, &ask, 1)) {
        record = &trace->records.items[ask.record];
        json_set_text(record->verdict.details, "check", name);
    }
    cJSON_Delete(sought);
    free(topic);
    free(name);
    return record;
}

/* The first record that is no pass, or the last; NULL if the run was halted. */
static const Record *probe_beside(Task *task, Trace *trace, Lead *lead, Point point,
                                  const char *stage, double rate) {
    const Record *record = NULL;
    for (size_t run = 0; run < runs_to_trust_a_pass(trace, rate); run++) {
        record = probe_once(task, trace, lead, (Ask){point, NO_CANDIDATE, .stage = stage}, run);
        if (!record || record_outcome(record, lead) != OUTCOME_PASS)
            break;
    }
    return record;
}

static Outcome probe_commit(Task *task, Trace *trace, Lead *lead, const git_oid *id, double rate) {
    const Record *record = probe_beside(task, trace, lead, (Point){.commit = *id}, "check", rate);
    return record ? record_outcome(record, lead) : OUTCOME_CANCELLED;
}

/* Only a branch that has not merged the old end can owe its failure to something before it. */
static bool mark_inherited(const Range *range, Lead *lead, size_t culprit) {
    Bitset *merged = bitset_new(range->count), *branch = bitset_new(range->count);
    for (size_t end = 0; end < range->old_count; end++)
        bitset_add(merged, end);
    range_add_descendants(range, merged);
    bitset_add(branch, culprit);
    range_add_descendants(range, branch);
    bitset_subtract(branch, merged);
    bool marked = bitset_count(branch) > 0;
    if (lead->inherited)
        bitset_unite(branch, lead->inherited);
    free(lead->inherited);
    lead->inherited = branch;
    free(merged);
    return marked;
}

static bool check_parent(Task *task, Trace *trace, Lead *lead, const git_oid *parent,
                         const HistoryAnswer *answer) {
    Outcome outcome = probe_commit(task, trace, lead, parent, answer->rate);
    if (outcome == OUTCOME_CANCELLED)
        return false;
    char *child = subject_label(trace->subject, answer->culprit);
    char *sentence = str_format("%s, a parent of %s from before the range, %s.",
                                commit_short_name(parent).text, child,
                                outcome == OUTCOME_PASS   ? "passes"
                                : outcome == OUTCOME_FAIL ? "fails with this signature"
                                                          : "cannot be tested");
    strlist_add_once(&lead->evidence, sentence);
    free(sentence);
    free(child);
    return outcome == (trace->options->find_fix ? OUTCOME_PASS : OUTCOME_FAIL) &&
           mark_inherited(trace->subject->range, lead, answer->culprit);
}

bool check_parents_outside(Task *task, Trace *trace, Lead *lead) {
    const Range *range = trace->subject->range;
    HistoryAnswer answer = history_search_answer(trace->search, lead->number);
    git_commit *culprit =
        range && answer.status == HISTORY_FOUND && !range->first_parent
            ? repo_commit(trace->subject->repo, &range->ids[answer.culprit], trace->run->error)
            : NULL;
    bool inherited = false;
    for (unsigned i = 0; culprit && !inherited && i < git_commit_parentcount(culprit); i++)
        if (range_find(range, git_commit_parent_id(culprit, i)) == NOT_IN_RANGE)
            inherited = check_parent(task, trace, lead, git_commit_parent_id(culprit, i), &answer);
    git_commit_free(culprit);
    history_answer_free(&answer);
    return inherited;
}

static bool was_probed(const Trace *trace, const Lead *lead, size_t candidate) {
    vec_each (record, &trace->records)
        if (record->candidate == candidate && record_outcome(record, lead) != OUTCOME_CANCELLED)
            return true;
    return false;
}

/* Its change is gone at the merge, or something else that the failure depends on differs there. */
static bool may_be_mended(const Trace *trace, const Lead *lead, size_t culprit, size_t merge) {
    const Subject *subject = trace->subject;
    const git_oid *from = &subject->range->ids[culprit], *to = &subject->range->ids[merge];
    PathSet files = weights_files(trace, lead);
    ChangeList changes = {0};
    bool touched =
        files.members.entries && !changes_between(subject->repo, from, to, &changes, &(Error){0});
    vec_each (change, &changes)
        touched = touched || path_set_has(&files, change->path);
    changes_free(&changes);
    path_set_free(&files);
    return touched || change_is_undone(subject->repo, from, to);
}

bool check_merge(Task *task, Trace *trace, Lead *lead) {
    const Subject *subject = trace->subject;
    if (!subject->range || trace->options->flaky)
        return false;
    HistoryAnswer answer = history_search_answer(trace->search, lead->number);
    size_t culprit = answer.culprit;
    history_answer_free(&answer);
    size_t merge = culprit == HISTORY_NONE ? NOT_IN_RANGE : range_merge_of(subject->range, culprit);
    if (merge == NOT_IN_RANGE || subject_is_parent(subject, culprit, merge) ||
        bitset_has(subject->skipped, merge) || was_probed(trace, lead, merge) ||
        !may_be_mended(trace, lead, culprit, merge))
        return false;
    Ask ask = {subject_point(subject, merge), merge, .stage = "check"};
    return probe_once(task, trace, lead, ask, 0) != NULL;
}

Outcome check_good_itself(Task *task, Trace *trace, Lead *lead) {
    return probe_commit(task, trace, lead, &trace->subject->range->good, 1);
}

const char *check_revert(Task *task, Trace *trace, Lead *lead, const HistoryAnswer *answer) {
    const Subject *subject = trace->subject;
    Point point = subject_point(subject, subject->count - 1);
    point.reverted = subject->range->ids[answer->culprit];
    const Record *record = probe_beside(task, trace, lead, point, "revert", answer->rate);
    if (!record)
        return NULL;
    Outcome outcome = record_outcome(record, lead);
    bool find_fix = trace->options->find_fix,
         confirms = outcome == (find_fix ? OUTCOME_FAIL : OUTCOME_PASS);
    CommitName bad = commit_short_name(&point.commit);
    if (outcome == OUTCOME_UNKNOWN) {
        strlist_take(&lead->evidence,
                     str_format("Reverting it on %s tells nothing: %s.", bad.text,
                                json_text_or(record->verdict.details, "note",
                                             "that fails in another way, or cannot be tested")));
        return json_flag(record->verdict.details, "conflicts") ? "conflicts" : "unknown";
    }
    strlist_take(&lead->evidence,
                 str_format("With it reverted, %s %s%s%s.", bad.text, confirms ? "" : "still ",
                            outcome == OUTCOME_PASS ? "passes" : "fails",
                            confirms ? "" : ", so a later commit has the same effect"));
    return confirms ? "confirms" : "contradicts";
}
