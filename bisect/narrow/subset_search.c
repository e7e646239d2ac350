/* Leaving a part out may bring another failure, which hides the one that is sought. That counts as
 * a pass. The set search takes every subset of a passing set to pass as well, which is then no
 * longer true. So after such a probe, its answer is checked by dropping each part in turn. */
#include "bisect/narrow/subset_search.h"

#include "base/map.h"
#include "bisect/engine/controller.h"
#include "strategies/sets.h"

typedef struct {
    const SubsetProblem *problem;
    Run *run;
    Map seen; /* from ranges of parts to verdicts */
    bool hidden;
    Bitset *best; /* the fewest parts that showed it, or NULL */
    /* What is being asked: one set, or those that the strategy draws from `members`. */
    const Bitset *single;
    SetSearch *strategy;
    VEC(size_t) members;
} Shrinker;

static Bitset *parts_of(const Shrinker *shrinker, const Bitset *members) {
    Bitset *parts = bitset_new(shrinker->problem->count);
    bitset_each (member, members)
        bitset_add(parts, shrinker->members.items[member]);
    return parts;
}

static Bitset *parts_asked(const Shrinker *shrinker, const Question *question) {
    return shrinker->strategy ? parts_of(shrinker, ((const SetProbe *)question->proposal)->units)
                              : bitset_copy(question->proposal);
}

static bool propose(void *self, Question *question) {
    Shrinker *shrinker = self;
    question->proposal = shrinker->strategy ? (const void *)set_search_propose(shrinker->strategy)
                                            : shrinker->single;
    shrinker->single = NULL;
    if (!question->proposal)
        return false;
    Bitset *parts = parts_asked(shrinker, question);
    question->name = bitset_ranges(parts);
    free(parts);
    return true;
}

static bool wanted(void *self, const Question *question) {
    const Shrinker *shrinker = self;
    return !shrinker->strategy || set_search_wants(shrinker->strategy, question->proposal);
}

static Verdict probe(Task *task, void *self, const Question *question) {
    const Shrinker *shrinker = self;
    if (map_get(&shrinker->seen, question->name))
        return verdict_copy(map_get(&shrinker->seen, question->name));
    Bitset *parts = parts_asked(shrinker, question);
    Verdict verdict = {.outcome = OUTCOME_PASS};
    bool possible = shrinker->problem->may_be_empty || bitset_count(parts);
    unsigned repeats = shrinker->problem->repeats ? shrinker->problem->repeats : 1;
    for (unsigned run = 0; possible && run < repeats && verdict.outcome == OUTCOME_PASS; run++) {
        verdict_free(&verdict);
        verdict = shrinker->problem->probe(task, shrinker->problem->self, parts);
    }
    free(parts);
    return verdict;
}

static void forget_verdict(void *verdict) {
    if (verdict)
        verdict_free(verdict);
    free(verdict);
}

static void remember(Shrinker *shrinker, const Bitset *parts, const Verdict *verdict) {
    char *name = bitset_ranges(parts);
    Verdict *copy = mem_alloc(1, sizeof *copy);
    *copy = verdict_copy(verdict);
    forget_verdict(map_put(&shrinker->seen, name, copy));
    free(name);
    shrinker->hidden |= verdict->outcome == OUTCOME_PASS && verdict->findings.count;
    if (verdict->outcome != OUTCOME_FAIL ||
        (shrinker->best && bitset_count(shrinker->best) <= bitset_count(parts)))
        return;
    free(shrinker->best);
    shrinker->best = bitset_copy(parts);
    if (shrinker->problem->improved)
        shrinker->problem->improved(shrinker->problem->self, verdict);
}

static void observe(void *self, const Question *question, const Verdict *verdict) {
    Shrinker *shrinker = self;
    Bitset *parts = parts_asked(shrinker, question);
    if (verdict_counts(verdict))
        remember(shrinker, parts, verdict);
    if (shrinker->strategy)
        set_search_observe(
            shrinker->strategy, question->proposal,
            &(SetVerdict){verdict_counts(verdict) ? verdict->outcome : OUTCOME_CANCELLED,
                          .signature = ""});
    free(parts);
}

static bool control(Task *task, Shrinker *shrinker) {
    return controller_run(task, shrinker->run,
                          &(Search){shrinker, shrinker->problem->key.hex, false,
                                    shrinker->run->settings->jobs, NULL, propose, wanted, probe,
                                    .observe = observe});
}

static void ask(Task *task, Shrinker *shrinker, const Bitset *parts) {
    shrinker->single = parts;
    control(task, shrinker);
}

/* Returns whether the best set is known to be minimal. */
static bool search_within(Task *task, Shrinker *shrinker, const Bitset *parts) {
    bitset_each (part, parts)
        vec_push(&shrinker->members, part);
    shrinker->strategy =
        set_search_new(&(SetProblem){.count = shrinker->members.count,
                                     .first_only = true,
                                     .confidence = shrinker->run->probe->confidence,
                                     .slots = shrinker->run->settings->jobs,
                                     .ddmin = shrinker->run->probe->ddmin});
    control(task, shrinker);
    SetAnswer answer = set_search_answer(shrinker->strategy);
    Bitset *found = answer.sets.count && answer.sets.items[0].minimal
                        ? parts_of(shrinker, answer.sets.items[0].units)
                        : NULL;
    bool minimal =
        found && shrinker->best && bitset_equal(found, shrinker->best) && !shrinker->hidden;
    free(found);
    set_answer_free(&answer);
    set_search_free(shrinker->strategy);
    shrinker->strategy = NULL;
    return minimal;
}

static void drop_one_by_one(Task *task, Shrinker *shrinker) {
    for (size_t part = 0; !run_halted(task, shrinker->run) &&
                          (part = bitset_next(shrinker->best, part)) < shrinker->best->size;) {
        Bitset *fewer = bitset_copy(shrinker->best);
        bitset_remove(fewer, part);
        ask(task, shrinker, fewer);
        part = bitset_equal(fewer, shrinker->best) ? 0 : part + 1;
        free(fewer);
    }
}

Bitset *subset_search(Task *task, Run *run, const SubsetProblem *problem) {
    Shrinker shrinker = {problem, .run = run};
    Bitset *all = bitset_full(problem->count);
    if (problem->all_show)
        remember(&shrinker, all, &(Verdict){.outcome = OUTCOME_FAIL});
    if (problem->hint && bitset_count(problem->hint))
        ask(task, &shrinker, problem->hint);
    if (!shrinker.best)
        ask(task, &shrinker, all);
    if (shrinker.best) {
        bitset_assign(all, shrinker.best);
        if (bitset_count(all) < 2 || !search_within(task, &shrinker, all))
            drop_one_by_one(task, &shrinker);
    }
    free(all);
    vec_free(&shrinker.members);
    map_free(&shrinker.seen, forget_verdict);
    return shrinker.best;
}
