/* A resumed search is replayed: proposals that the journal can answer get their verdicts in the
 * order in which those first came, and no probe starts while one of them is waiting. So a
 * deterministic strategy retraces its steps, whatever the timing was. */
#include "bisect/engine/controller.h"

#include "base/map.h"
#include "base/str.h"

typedef struct {
    size_t order;
    const cJSON *entry;
} Recorded;

/* The journal's verdicts on one question, oldest first. */
typedef struct {
    VEC(Recorded) all;
    size_t used;
} Answers;

typedef struct {
    const Search *search;
    Question question;
    Verdict verdict;
    Task *task;   /* while it runs */
    size_t order; /* of its verdict among all; 0 until it has one */
    bool withdrawn;
} Flight;

typedef struct {
    Task *task;
    Run *run;
    const Search *search;
    Flight **slots;
    Map answers;
    size_t verdicts;
    bool broken;
} Controller;

static void read_journal(Controller *controller) {
    const Search *search = controller->search;
    json_each (entry, journal_entries(controller->run->journal, search->key)) {
        const char *name = json_text_or(entry, "question", "");
        Recorded recorded = {++controller->verdicts, entry};
        if (search->recall) {
            Verdict verdict = verdict_from_json(json_get(entry, "verdict"));
            search->recall(search->self, name, &verdict);
            verdict_free(&verdict);
            continue;
        }
        Answers *answers = map_get(&controller->answers, name);
        if (!answers)
            map_put(&controller->answers, name, answers = mem_alloc(1, sizeof *answers));
        vec_push(&answers->all, recorded);
    }
}

static void free_answers(void *value) {
    vec_free(&((Answers *)value)->all);
    free(value);
}

static void look_up(Controller *controller, Flight *flight) {
    Answers *answers = map_get(&controller->answers, flight->question.name);
    if (!answers || answers->used == answers->all.count)
        return;
    Recorded recorded = answers->all.items[answers->used++];
    flight->verdict = verdict_from_json(json_get(recorded.entry, "verdict"));
    flight->order = recorded.order;
    flight->question.reused = true;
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
        Flight *flight = controller->slots[slot] = mem_alloc(1, sizeof *flight);
        *flight = (Flight){search, question, .verdict = {.outcome = OUTCOME_CANCELLED}};
        look_up(controller, flight);
    }
}

static void fly(Task *task, void *argument) {
    Flight *flight = argument;
    flight->verdict = flight->search->probe(task, flight->search->self, &flight->question);
}

/* Time and memory depend on the night's load, and on limits that no key covers. */
static bool may_last(const Verdict *verdict) {
    const char *class = json_text_or(json_first(verdict->findings), "class", "");
    return !str_equal(class, "timeout") && !class_blames_machine(class);
}

/* False when no probe is running. */
static bool land_one(Controller *controller) {
    Flight *flight = task_wait(controller->task);
    if (!flight)
        return false;
    const Search *search = controller->search;
    flight->task = NULL;
    controller->broken |= flight->verdict.outcome == OUTCOME_BROKEN;
    if (verdict_counts(&flight->verdict)) {
        cJSON *json = verdict_to_json(&flight->verdict);
        journal_record(controller->run->journal, search->key, flight->question.name, json,
                       search->lasting && may_last(&flight->verdict), controller->run->error);
        cJSON_Delete(json);
    }
    if (!flight->withdrawn || flight->verdict.outcome != OUTCOME_CANCELLED)
        flight->order = ++controller->verdicts;
    return true;
}

static void hand_back(Controller *controller, Flight *flight) {
    controller->search->observe(controller->search->self, &flight->question, &flight->verdict);
    controller->slots[flight->question.slot] = NULL;
    verdict_free(&flight->verdict);
    free(flight->question.name);
    free(flight);
}

/* Waits for them to end, so that their slots come free at a point that a replay can find again. */
static void withdraw_unwanted(Controller *controller) {
    const Search *search = controller->search;
    for (size_t slot = 0; slot < search->slots; slot++) {
        Flight *flight = controller->slots[slot];
        if (!flight || flight->order)
            continue;
        flight->withdrawn = halted(controller) || !search->wanted(search->self, &flight->question);
        if (flight->withdrawn && flight->task)
            task_cancel(flight->task);
    }
    for (size_t slot = 0; slot < search->slots; slot++) {
        Flight *flight = controller->slots[slot];
        while (flight && flight->withdrawn && flight->task)
            land_one(controller);
        if (flight && flight->withdrawn && !flight->order)
            hand_back(controller, flight);
    }
}

static Flight *first_answered(const Controller *controller) {
    Flight *first = NULL;
    for (size_t slot = 0; slot < controller->search->slots; slot++) {
        Flight *flight = controller->slots[slot];
        if (flight && flight->order && (!first || flight->order < first->order))
            first = flight;
    }
    return first;
}

static Flight *next_answered(Controller *controller) {
    if (first_answered(controller))
        return first_answered(controller);
    for (size_t slot = 0; slot < controller->search->slots; slot++) {
        Flight *flight = controller->slots[slot];
        if (flight && !flight->task)
            flight->task = task_spawn(controller->task, fly, flight);
    }
    return land_one(controller) ? first_answered(controller) : NULL;
}

static void control(Task *task, void *argument) {
    Controller *controller = argument;
    controller->task = task;
    read_journal(controller);
    fill_slots(controller);
    for (Flight *flight; (flight = next_answered(controller)); fill_slots(controller)) {
        hand_back(controller, flight);
        withdraw_unwanted(controller);
    }
}

bool controller_run(Task *task, Run *run, const Search *search) {
    Controller controller = {
        .run = run, .search = search, .slots = mem_alloc(search->slots, sizeof(Flight *))};
    task_call(task, control, &controller);
    map_free(&controller.answers, free_answers);
    free(controller.slots);
    return !controller.broken && !run_halted(task, run);
}
