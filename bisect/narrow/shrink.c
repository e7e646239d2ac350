#include "bisect/narrow/shrink.h"

#include "bisect/narrow/subset_search.h"

typedef struct {
    Narrowing *narrowing;
    const ShrinkProblem *problem;
} Shrinking;

StrList shrink_pick(const StrList *parts, const Bitset *chosen) {
    StrList picked = {0};
    bitset_each (part, chosen)
        strlist_add(&picked, parts->items[part]);
    return picked;
}

/* FAIL with just this failure; or PASS, with the finding that hides it if there is one. */
static Verdict probe(Task *task, void *self, const Bitset *parts) {
    const Shrinking *shrinking = self;
    Verdict verdict = shrinking->problem->probe(task, shrinking->problem->self, parts);
    Finding *own = finding_copy(narrowing_match(shrinking->narrowing, &verdict));
    if (own) {
        findings_free(&verdict.findings);
        vec_push(&verdict.findings, own);
    } else if (verdict_counts(&verdict)) {
        verdict.outcome = OUTCOME_PASS;
    }
    progress_note(shrinking->narrowing->session->run->progress, "%zu of %zu %s: %s",
                  bitset_count(parts), parts->size, shrinking->problem->noun,
                  own                         ? "it shows"
                  : !verdict_counts(&verdict) ? "stopped"
                  : verdict.findings.count    ? "another failure"
                                              : "pass");
    return verdict;
}

static void take_log(void *self, const Verdict *verdict) {
    if (verdict->findings.count)
        narrowing_update(((Shrinking *)self)->narrowing, findings_first(&verdict->findings));
}

static Bitset *search(Task *task, Narrowing *narrowing, const ShrinkProblem *problem,
                      bool takes_logs) {
    Digest purpose = DIGEST(key_text(problem->noun), key_list(problem->parts));
    return subset_search(
        task, narrowing->session->run,
        &(SubsetProblem){narrowing_key(narrowing, purpose), problem->parts->count, problem->hint,
                         problem->may_be_empty, problem->all_show, narrowing_repeats(narrowing),
                         probe, takes_logs ? take_log : NULL, &(Shrinking){narrowing, problem}});
}

static Bitset *unless_halted(const Task *task, const Run *run, Bitset *fewest) {
    if (!run_halted(task, run))
        return fewest;
    free(fewest);
    return NULL;
}

Bitset *shrink(Task *task, Narrowing *narrowing, const ShrinkProblem *problem) {
    const Run *run = narrowing->session->run;
    Bitset *fewest = unless_halted(task, run, search(task, narrowing, problem, true));
    if (!fewest && !run_halted(task, run))
        narrowing_note(narrowing, "It does not show any more; run `ctsbisect categories` again.");
    narrowing->finding->narrow.narrowed = optional_flag(fewest != NULL);
    return fewest;
}

Bitset *shrink_aside(Task *task, Narrowing *narrowing, const ShrinkProblem *problem) {
    return unless_halted(task, narrowing->session->run, search(task, narrowing, problem, false));
}
