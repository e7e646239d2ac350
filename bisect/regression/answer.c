#include "bisect/regression/answer.h"

#include "base/str.h"
#include "bisect/git/culprit.h"
#include "bisect/regression/checks.h"
#include "bisect/regression/next.h"
#include "bisect/regression/weights.h"
#include "bisect/result/result.h"

enum { MOST_FILES = 50 };

typedef struct {
    Task *task;
    Trace *trace;
    Lead *lead;
    HistoryAnswer answer;
    cJSON *finding;
} Conclusion;

static const char *noun(const Trace *trace) {
    return trace->subject->range ? "commit" : "toolchain";
}

cJSON *answer_add_finding(Trace *trace, const Lead *lead) {
    cJSON *finding =
        json_push(json_array_at(trace->result, "findings"), json_copy(lead->failure.finding));
    const char *private[] = {"together", "matched", "mentions"};
    for (size_t i = 0; i < COUNT_OF(private); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(finding, private[i]);
    StrList categories = json_strings(json_get(finding, "affected"));
    vec_each (other, &trace->leads)
        if (trace_first_alike(trace, *other) == trace_first_alike(trace, lead))
            json_each (name, json_get((*other)->failure.finding, "categories"))
                strlist_add(&categories, name->valuestring);
    strlist_sort(&categories);
    json_set_strings(finding, "categories", &categories);
    strlist_free(&categories);
    json_set(finding, noun(trace), mem_checked(cJSON_CreateNull()));
    json_array_at(finding, "candidates");
    return finding;
}

static void add_name(const Trace *trace, cJSON *finding, const char *member, size_t candidate) {
    char *name = subject_name(trace->subject, candidate);
    json_push_text(json_array_at(finding, member), name);
    free(name);
}

/* Those that the failure depends on; where none is known to be, all. */
static void list_files(const Conclusion *conclusion, cJSON *culprit) {
    Trace *trace = conclusion->trace;
    const git_oid *id = &trace->subject->range->ids[conclusion->answer.culprit];
    ChangeList changes = {0};
    changes_of(trace->subject->repo, id, &changes, &(Error){0});
    PathSet depends = weights_files(trace, conclusion->lead);
    size_t relevant = 0, listed = 0;
    vec_each (change, &changes)
        relevant += path_set_has(&depends, change->path);
    cJSON *files = json_array_at(culprit, "files");
    vec_each (change, &changes) {
        if ((!relevant || path_set_has(&depends, change->path)) && listed++ < MOST_FILES)
            json_push_text(files, change->path);
        if (!git_oid_is_zero(&change->from) &&
            (!relevant || trace->lanes.spec->command || path_set_has(&depends, change->path)))
            next_inside_submodule(trace, id, change, conclusion->finding);
    }
    if (listed > MOST_FILES)
        answer_say(conclusion->finding, "notes",
                   str_format("Only %d of its %zu files are listed.", MOST_FILES, listed));
    path_set_free(&depends);
    changes_free(&changes);
}

static void describe_culprit(const Conclusion *conclusion) {
    Trace *trace = conclusion->trace;
    const Subject *subject = trace->subject;
    size_t culprit = conclusion->answer.culprit;
    char *name = subject_name(subject, culprit);
    json_set_text(conclusion->finding, noun(trace), name);
    free(name);
    answer_evidence(trace, conclusion->lead, culprit, conclusion->finding);
    if (!subject->range) {
        next_between_toolchains(conclusion->task, trace, culprit - 1, culprit);
        return;
    }
    list_files(conclusion, json_set(conclusion->finding, "culprit",
                                    culprit_describe(subject->repo, subject->range, culprit)));
    next_inside_merge(trace, culprit);
    if (subject->off_path && bitset_has(subject->off_path, culprit))
        answer_say(conclusion->finding, "notes", str_dup("It touches nothing that --path names."));
    if (trace->options->verify_revert && !run_halted(conclusion->task, trace->run))
        json_set_text(conclusion->finding, "revert",
                      check_revert(conclusion->task, trace, conclusion->lead, &conclusion->answer));
}

static void describe_old_end(const Conclusion *conclusion) {
    Trace *trace = conclusion->trace;
    const Range *range = trace->subject->range;
    size_t end = conclusion->answer.witness;
    char *label = subject_label(trace->subject, end);
    bool is_good = !range || git_oid_equal(&range->ids[end], &range->good),
         find_fix = trace->options->find_fix;
    Outcome at_good = is_good ? OUTCOME_FAIL : OUTCOME_CANCELLED;
    if (!is_good && !find_fix && !run_halted(conclusion->task, trace->run))
        at_good = check_good_itself(conclusion->task, trace, conclusion->lead);
    json_set_flag(conclusion->finding, "already_at_good", at_good == OUTCOME_FAIL && !find_fix);
    answer_say(conclusion->finding, "evidence",
               str_format("%s%s %s.", label, is_good ? "" : ", where the two ends part,",
                          find_fix ? "does not fail" : "fails already"));
    if (at_good == OUTCOME_PASS) {
        result_set_inconclusive(
            trace->result,
            "A failure is older than the range: %s has a fix that the bad end lacks.",
            commit_short_name(&range->good).text);
        next_find_fix(trace, &range->ids[end], &range->good);
    }
    result_set_inconclusive(
        trace->result,
        find_fix ? "A failure is not there at %s; start from a %s that has it."
                 : "A failure is there already at %s; start from an older %s to trace it.",
        label, noun(trace));
    free(label);
}

static bool is_hidden_by_another_failure(const Conclusion *conclusion) {
    vec_each (record, &conclusion->trace->records)
        if (record->verdict.outcome == OUTCOME_FAIL &&
            record_outcome(record, conclusion->lead) == OUTCOME_UNKNOWN)
            vec_each (candidate, &conclusion->answer.candidates)
                if (*candidate == record->candidate)
                    return true;
    return false;
}

static void describe_doubt(const Conclusion *conclusion) {
    Trace *trace = conclusion->trace;
    const HistoryAnswer *answer = &conclusion->answer;
    if (answer->status == HISTORY_NO_CHANGE) {
        char *end = subject_label(trace->subject, trace->subject->count - 1);
        result_set_inconclusive(trace->result, "A failure %s at %s.",
                                trace->options->find_fix ? "is still there" : "did not show again",
                                end);
        answer_say(conclusion->finding, "evidence",
                   str_format("%s %s.", end, trace->options->find_fix ? "still fails" : "passes"));
        free(end);
        return;
    }
    if (answer->status == HISTORY_UNTESTABLE)
        result_set_inconclusive(
            trace->result,
            "%zu %ss are left, which could not be told apart: they were skipped, cannot be "
            "tested, or fail in another way.",
            answer->candidates.count, noun(trace));
    else if (!run_halted(conclusion->task, trace->run))
        result_set_inconclusive(trace->result, "The search ended with %zu %ss left.",
                                answer->candidates.count, noun(trace));
    if (answer->witness != HISTORY_NONE)
        answer_evidence(trace, conclusion->lead, answer->witness, conclusion->finding);
    if (is_hidden_by_another_failure(conclusion) && !trace->options->any_failure && !trace->match)
        next_any_failure(trace);
}

static void add_notes(const Conclusion *conclusion) {
    Trace *trace = conclusion->trace;
    vec_each (reworder, &conclusion->lead->reworders) {
        char *label = subject_label(trace->subject, *reworder);
        add_name(trace, conclusion->finding, "reworded_by", *reworder);
        size_t wording = (size_t)(reworder - conclusion->lead->reworders.items) + 1;
        answer_say(
            conclusion->finding, "notes",
            str_format("%s is taken to have changed only the message: on its other side the same "
                       "source fails with \"%s\". If that is another failure, %s is the answer.",
                       label, conclusion->lead->failure.wordings.items[wording], label));
        free(label);
    }
    if (conclusion->answer.came_and_went)
        answer_say(conclusion->finding, "notes",
                   str_dup("It came and went more than once; this is the change that lasts to the "
                           "end of the range."));
    if (conclusion->answer.erratic)
        answer_say(
            conclusion->finding, "notes",
            str_format("One %s both passed and failed; --flaky allows for that.", noun(trace)));
    if (trace->options->flaky)
        json_set_number(conclusion->finding, "confidence", conclusion->answer.confidence);
    vec_each (sentence, &conclusion->lead->evidence)
        answer_say(conclusion->finding, "evidence", str_dup(*sentence));
}

/* A signature's finding is about where it first came in, or where the last of it went away. What is
 * new in the range counts before what was there already. */
static bool outranks(const Trace *trace, const HistoryAnswer *one, const HistoryAnswer *other) {
    if (!one->candidates.count || !other->candidates.count)
        return one->candidates.count > other->candidates.count;
    size_t ours = one->candidates.items[one->candidates.count - 1],
           theirs = other->candidates.items[other->candidates.count - 1];
    if (ours == theirs)
        return one->candidates.count < other->candidates.count;
    return trace->options->find_fix ? ours > theirs : ours < theirs;
}

static void tell_of_other_site(const Conclusion *conclusion, const Lead *other) {
    const Trace *trace = conclusion->trace;
    HistoryAnswer answer = history_search_answer(trace->search, other->number);
    StrList names = json_strings(json_get(other->failure.finding, "categories"));
    char *where = names.count ? strlist_join(&names, " with ") : str_dup("shared code");
    char *label =
        answer.culprit == HISTORY_NONE ? NULL : subject_label(trace->subject, answer.culprit);
    if (label && answer.culprit != conclusion->answer.culprit)
        answer_say(conclusion->finding, "notes",
                   str_format("In %s it %s with %s.", where,
                              trace->options->find_fix ? "went away" : "came", label));
    else if (!label && answer.status != conclusion->answer.status)
        answer_say(conclusion->finding, "notes",
                   str_format("In %s it %s.", where,
                              answer.status == HISTORY_AT_OLD_END
                                  ? "is there already at the old end"
                              : answer.status == HISTORY_NO_CHANGE ? "is still there"
                                                                   : "was not traced"));
    free(label);
    free(where);
    strlist_free(&names);
    history_answer_free(&answer);
}

static Conclusion choose_site(Task *task, Trace *trace, Lead *first) {
    Conclusion best = {task, trace, first, history_search_answer(trace->search, first->number),
                       NULL};
    vec_each (other, &trace->numbered) {
        if (*other == first || trace_first_alike(trace, *other) != first)
            continue;
        HistoryAnswer answer = history_search_answer(trace->search, (*other)->number);
        bool better = outranks(trace, &answer, &best.answer);
        history_answer_free(better ? &best.answer : &answer);
        if (better)
            best = (Conclusion){task, trace, *other, answer, NULL};
    }
    return best;
}

static void conclude(Task *task, Trace *trace, Lead *first) {
    Conclusion conclusion = choose_site(task, trace, first);
    conclusion.finding = answer_add_finding(trace, conclusion.lead);
    HistoryStatus status = conclusion.answer.status;
    vec_each (candidate, &conclusion.answer.candidates)
        add_name(trace, conclusion.finding, "candidates", *candidate);
    if (status == HISTORY_FOUND)
        describe_culprit(&conclusion);
    else if (status == HISTORY_AT_OLD_END)
        describe_old_end(&conclusion);
    else
        describe_doubt(&conclusion);
    add_notes(&conclusion);
    vec_each (other, &trace->numbered)
        if (*other != conclusion.lead && trace_first_alike(trace, *other) == first)
            tell_of_other_site(&conclusion, *other);
    if (conclusion.answer.confidence < json_number(trace->result, "confidence", 1))
        json_set_number(trace->result, "confidence", conclusion.answer.confidence);
    history_answer_free(&conclusion.answer);
}

void answer_findings(Task *task, Trace *trace) {
    json_set_text(trace->result, "status", "isolated");
    vec_each (lead, &trace->numbered)
        if (trace_first_alike(trace, *lead) == *lead)
            conclude(task, trace, *lead);
}
