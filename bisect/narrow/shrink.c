/* Leaving a part out may bring another failure, which hides this one. That counts as "does not
 * show", but then smaller sets can still show it, against what the strategy infers. So after such a
 * probe the answer is checked part by part. */
#include "bisect/narrow/shrink.h"
#include "bisect/engine/controller.h"
#include "strategies/sets.h"

typedef struct {
    Narrowed *narrowed;
    const ShrinkProblem *problem;
    Run *run;
    Digest key;
    unsigned repeats;
    Map seen; /* from ranges of parts to verdicts, as JSON */
    bool hidden;
    Bitset *best; /* the fewest parts that showed it, or NULL */
    /* What is being asked: one set, or those that the strategy draws from `members`. */
    const Bitset *single;
    SetSearch *strategy;
    VEC(size_t) members;
} Shrinker;

StrList shrink_pick(const StrList *parts, const Bitset *chosen) {
    StrList picked = {0};
    bitset_each (part, chosen)
        strlist_add(&picked, parts->items[part]);
    return picked;
}

static Bitset *parts_of(const Shrinker *shrinker, const Bitset *members) {
    Bitset *parts = bitset_new(shrinker->problem->parts->count);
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

/* FAIL with just this failure; or PASS, with the finding that hides it if there is one. */
static Verdict probe_once(Task *task, const Shrinker *shrinker, const Bitset *parts) {
    Verdict verdict = shrinker->problem->probe(task, shrinker->problem->self, parts);
    cJSON *own = json_copy(narrowed_match(shrinker->narrowed, &verdict));
    if (own) {
        cJSON_Delete(verdict.findings);
        json_push(verdict.findings = json_array(), own);
    } else if (verdict_counts(&verdict)) {
        verdict.outcome = OUTCOME_PASS;
    }
    progress_note(shrinker->run->progress, "%zu of %zu %s: %s", bitset_count(parts), parts->size,
                  shrinker->problem->noun,
                  own                         ? "it shows"
                  : !verdict_counts(&verdict) ? "stopped"
                  : verdict.findings          ? "another failure"
                                              : "pass");
    return verdict;
}

static Verdict probe(Task *task, void *self, const Question *question) {
    const Shrinker *shrinker = self;
    if (map_get(&shrinker->seen, question->name))
        return verdict_from_json(map_get(&shrinker->seen, question->name));
    Bitset *parts = parts_asked(shrinker, question);
    Verdict verdict = {.outcome = OUTCOME_PASS};
    bool possible = shrinker->problem->may_be_empty || bitset_count(parts);
    for (unsigned run = 0; possible && run < shrinker->repeats && verdict.outcome == OUTCOME_PASS;
         run++) {
        verdict_free(&verdict);
        verdict = probe_once(task, shrinker, parts);
    }
    free(parts);
    return verdict;
}

static void remember(Shrinker *shrinker, const Bitset *parts, const Verdict *verdict) {
    char *name = bitset_ranges(parts);
    cJSON_Delete(map_put(&shrinker->seen, name, verdict_to_json(verdict)));
    free(name);
    shrinker->hidden |= verdict->outcome == OUTCOME_PASS && verdict->findings;
    if (verdict->outcome != OUTCOME_FAIL ||
        (shrinker->best && bitset_count(shrinker->best) <= bitset_count(parts)))
        return;
    free(shrinker->best);
    shrinker->best = bitset_copy(parts);
    narrowed_update(shrinker->narrowed, json_first(verdict->findings));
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
                          &(Search){shrinker, shrinker->key.hex, false,
                                    shrinker->run->options->jobs, propose, wanted, probe,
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
    const Options *options = shrinker->run->options;
    shrinker->strategy = set_search_new(&(SetProblem){.count = shrinker->members.count,
                                                      .first_only = true,
                                                      .confidence = options->confidence,
                                                      .slots = options->jobs,
                                                      .ddmin = options->ddmin});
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

static Digest key_for(const Narrowed *narrowed, const ShrinkProblem *problem) {
    Digester digester = digester_new();
    digester_add(&digester, json_text(narrowed->finding, "signature"));
    digester_add(&digester, narrowed->target);
    digester_add_list(&digester, problem->parts);
    return probe_key(narrowed->narrowing->run, narrowed->narrowing->suite,
                     digester_finish(&digester).hex, true);
}

static void forget_verdict(void *verdict) {
    cJSON_Delete(verdict);
}

Bitset *shrink(Task *task, Narrowed *narrowed, const ShrinkProblem *problem) {
    Run *run = narrowed->narrowing->run;
    bool lucky = json_get(narrowed->finding, "flaky") ||
                 (run->options->flaky && narrowed_is(narrowed, "stage", "run"));
    Shrinker shrinker = {narrowed, problem, run, key_for(narrowed, problem),
                         .repeats = lucky ? probe_passes_needed(run) : 1};
    Bitset *all = bitset_full(problem->parts->count);
    if (problem->all_show) {
        Verdict shown = {OUTCOME_FAIL, .findings = json_array()};
        json_push(shown.findings, json_copy(narrowed->finding));
        remember(&shrinker, all, &shown);
        verdict_free(&shown);
    }
    if (problem->hint && bitset_count(problem->hint))
        ask(task, &shrinker, problem->hint);
    if (!shrinker.best)
        ask(task, &shrinker, all);
    if (shrinker.best) {
        bitset_assign(all, shrinker.best);
        if (bitset_count(all) < 2 || !search_within(task, &shrinker, all))
            drop_one_by_one(task, &shrinker);
    } else if (!run_halted(task, run)) {
        narrowed_note(narrowed, "It does not show any more; run `ctsbisect categories` again.");
    }
    if (run_halted(task, run)) {
        free(shrinker.best);
        shrinker.best = NULL;
    }
    json_set_flag(narrowed->finding, "narrowed", shrinker.best != NULL);
    free(all);
    vec_free(&shrinker.members);
    map_free(&shrinker.seen, forget_verdict);
    return shrinker.best;
}
