/* A resumed search is replayed. Proposals that the journal can answer get their verdicts in the
 * order in which those first came, and no probe starts while one of them is waiting. So a
 * deterministic strategy retraces its steps, whatever the timing was. */
#include "bisect/engine/controller.h"

#include "base/map.h"
#include "base/str.h"

/* The journal's verdicts on one question, as indices into its entries, oldest first. */
typedef struct {
    VEC(size_t) indices;
    size_t used;
} Answers;

/* A proposal that holds a slot. */
typedef struct {
    const Search *search;
    Question question;
    Verdict verdict;
    Task *task;   /* while it runs */
    size_t order; /* of its verdict among all, from 1; 0 until it has one */
    bool withdrawn;
} ActiveProbe;

typedef struct {
    Task *task;
    Run *run;
    const Search *search;
    ActiveProbe **slots;
    JournalEntries entries;
    Map answers; /* by question */
    size_t verdict_count;
    bool broken;
} Controller;

static void read_journal(Controller *controller) {
    const Search *search = controller->search;
    controller->entries =
        journal_entries(controller->run->journal, search->key, search->details_type);
    controller->verdict_count = controller->entries.count;
    for (size_t i = 0; i < controller->entries.count; i++) {
        const JournalEntry *entry = &controller->entries.items[i];
        if (search->recall) {
            search->recall(search->self, entry->question, &entry->verdict);
            continue;
        }
        Answers *answers = map_get(&controller->answers, entry->question);
        if (!answers)
            map_put(&controller->answers, entry->question, answers = mem_alloc(1, sizeof *answers));
        vec_push(&answers->indices, i);
    }
}

static void free_answers(void *value) {
    vec_free(&((Answers *)value)->indices);
    free(value);
}

static void answer_from_journal(Controller *controller, ActiveProbe *probe) {
    Answers *answers = map_get(&controller->answers, probe->question.name);
    if (!answers || answers->used == answers->indices.count)
        return;
    size_t index = answers->indices.items[answers->used++];
    probe->verdict = verdict_copy(&controller->entries.items[index].verdict);
    probe->order = index + 1;
    probe->question.reused = true;
}

static bool halted(const Controller *controller) {
    return controller->broken || run_halted(controller->task, controller->run);
}

static void fill_slots(Controller *controller) {
    const Search *search = controller->search;
    for (size_t slot = 0; slot < search->slots && !halted(controller); slot++) {
        Question question = {.slot = slot};
        if (controller->slots[slot])
            continue;
        if (!search->propose(search->self, &question))
            return;
        question.slot = slot;
        ActiveProbe *probe = controller->slots[slot] = mem_alloc(1, sizeof *probe);
        *probe = (ActiveProbe){search, question, .verdict = {.outcome = OUTCOME_CANCELLED}};
        answer_from_journal(controller, probe);
    }
}

static void run_probe(Task *task, void *argument) {
    ActiveProbe *probe = argument;
    probe->verdict = probe->search->probe(task, probe->search->self, &probe->question);
}

/* A time-out or a lack of memory depends on the night's load, and on limits that no key covers. */
static bool may_last(const Verdict *verdict) {
    const Finding *cause = findings_first(&verdict->findings);
    return !cause || !cause->class ||
           (!finding_is(cause, "timeout") && !class_blames_machine(cause->class));
}

/* Waits for one probe to end, and records its verdict. False when no probe is running. */
static bool await_verdict(Controller *controller) {
    ActiveProbe *probe = task_wait(controller->task);
    if (!probe)
        return false;
    const Search *search = controller->search;
    probe->task = NULL;
    controller->broken |= probe->verdict.outcome == OUTCOME_BROKEN;
    if (verdict_counts(&probe->verdict))
        journal_record(controller->run->journal, search->key, probe->question.name, &probe->verdict,
                       search->lasting && may_last(&probe->verdict), controller->run->error);
    if (!probe->withdrawn || probe->verdict.outcome != OUTCOME_CANCELLED)
        probe->order = ++controller->verdict_count;
    return true;
}

static void hand_back(Controller *controller, ActiveProbe *probe) {
    controller->search->observe(controller->search->self, &probe->question, &probe->verdict);
    controller->slots[probe->question.slot] = NULL;
    verdict_free(&probe->verdict);
    free(probe->question.name);
    free(probe);
}

/* Waits for the withdrawn probes to end, so that their slots come free at a point that a replay can
 * find again. */
static void withdraw_unwanted(Controller *controller) {
    const Search *search = controller->search;
    for (size_t slot = 0; slot < search->slots; slot++) {
        ActiveProbe *probe = controller->slots[slot];
        if (!probe || probe->order)
            continue;
        probe->withdrawn = halted(controller) || !search->wanted(search->self, &probe->question);
        if (probe->withdrawn && probe->task)
            task_cancel(probe->task);
    }
    for (size_t slot = 0; slot < search->slots; slot++) {
        ActiveProbe *probe = controller->slots[slot];
        while (probe && probe->withdrawn && probe->task)
            await_verdict(controller);
        if (probe && probe->withdrawn && !probe->order)
            hand_back(controller, probe);
    }
}

static ActiveProbe *first_answered(const Controller *controller) {
    ActiveProbe *first = NULL;
    for (size_t slot = 0; slot < controller->search->slots; slot++) {
        ActiveProbe *probe = controller->slots[slot];
        if (probe && probe->order && (!first || probe->order < first->order))
            first = probe;
    }
    return first;
}

static ActiveProbe *next_answered(Controller *controller) {
    if (first_answered(controller))
        return first_answered(controller);
    for (size_t slot = 0; slot < controller->search->slots; slot++) {
        ActiveProbe *probe = controller->slots[slot];
        if (probe && !probe->task)
            probe->task = task_spawn(controller->task, run_probe, probe);
    }
    return await_verdict(controller) ? first_answered(controller) : NULL;
}

static void control(Task *task, void *argument) {
    Controller *controller = argument;
    controller->task = task;
    read_journal(controller);
    fill_slots(controller);
    for (ActiveProbe *probe; (probe = next_answered(controller)); fill_slots(controller)) {
        hand_back(controller, probe);
        withdraw_unwanted(controller);
    }
}

bool controller_run(Task *task, Run *run, const Search *search) {
    Controller controller = {
        .run = run, .search = search, .slots = mem_alloc(search->slots, sizeof(ActiveProbe *))};
    task_call(task, control, &controller);
    map_free(&controller.answers, free_answers);
    journal_entries_free(&controller.entries);
    free(controller.slots);
    return !controller.broken && !run_halted(task, run);
}
