/* Tracks the edges behind the goals. An edge is judged only once the edges before it are done, so
 * one whose inputs were left untouched by a restat rule never runs. Every walk keeps its own
 * stack, because a chain of targets can be long. */
#include <fcntl.h>
#include <unistd.h>

#include "build/ninja/work.h"

/* What an edge that was never timed is taken to cost. */
#define UNTIMED_SECONDS 1.0

NinjaPlan *ninja_plan_new(NinjaGraph *graph, const NinjaPlanSpec *spec) {
    NinjaPlan *plan = mem_alloc(1, sizeof *plan);
    plan->graph = graph;
    plan->spec = *spec;
    plan->work = mem_alloc(graph->edges.count + 1, sizeof *plan->work);
    plan->groups = mem_alloc(spec->group_count + 1, sizeof *plan->groups);
    plan->pools = mem_alloc(graph->pool_depths.count, sizeof *plan->pools);
    return plan;
}

void ninja_plan_free(NinjaPlan *plan) {
    if (!plan)
        return;
    for (size_t i = 0; i < plan->graph->edges.count; i++) {
        free(plan->work[i].makers.items);
        free(plan->work[i].users.items);
    }
    for (size_t i = 0; i <= plan->spec.group_count; i++)
        vec_free(&plan->groups[i].goals);
    for (size_t i = 0; i < plan->graph->pool_depths.count; i++)
        vec_free(&plan->pools[i].heap);
    vec_free(&plan->unranked);
    vec_free(&plan->reached);
    vec_free(&plan->headers);
    free(plan->times);
    free(plan->pools);
    free(plan->groups);
    free(plan->work);
    free(plan);
}

static void recount(NinjaPlan *plan, size_t edge) {
    Work *work = &plan->work[edge];
    bool due = work->claims && (work->state == WORK_WAITING || work->state == WORK_READY);
    bool counts =
        (due || work->state == WORK_RUNNING) && ninja_edge_kind(plan->graph, edge) != EDGE_PHONY;
    plan->remaining = plan->remaining + counts - work->counted;
    work->counted = counts;
}

static void enter(NinjaPlan *plan, size_t edge, WorkState state) {
    Work *work = &plan->work[edge];
    work->state = state;
    if (state == WORK_READY)
        vec_push(&plan->unranked, edge);
    if (state == WORK_DONE && work->goal)
        vec_push(&plan->reached, edge);
    recount(plan, edge);
}

/* What becomes of an edge whose inputs are made. */
static WorkState judge(NinjaPlan *plan, size_t index) {
    Edge *edge = &plan->graph->edges.items[index];
    if (edge->generator)
        return WORK_DONE;
    bool outdated = ninja_outdated(plan, edge);
    if (edge->rule->kind != EDGE_PHONY)
        return outdated || ninja_plan_missing_input(plan, index) ? WORK_READY : WORK_DONE;
    plan->work[index].changed = outdated;
    return WORK_DONE;
}

static void add_makers(Indices *makers, Nodes inputs) {
    vec_each (input, &inputs)
        if ((*input)->edge != NO_EDGE)
            vec_push(makers, (*input)->edge);
}

static bool open_visit(NinjaPlan *plan, size_t index, Error *error) {
    const Edge *edge = &plan->graph->edges.items[index];
    Work *work = &plan->work[index];
    const char *output = ninja_edge_output(plan->graph, index);
    if (work->state == WORK_VISITING)
        return fail_input(error, "%s in %s depends on itself; mend the cycle in the CMake files",
                          output, plan->graph->folder);
    if (edge->dyndep)
        return fail_input(error,
                          "%s in %s is scanned for modules, which is not supported; configure "
                          "with -DCMAKE_CXX_SCAN_FOR_MODULES=OFF",
                          output, plan->graph->folder);
    work->state = WORK_VISITING;
    if (edge->generator)
        return true;
    add_makers(&work->makers, edge_nodes(edge, PART_INPUTS, PART_ORDER_ONLY));
    if (ninja_find_headers(plan, edge))
        add_makers(&work->makers, plan->headers);
    return true;
}

static void close_visit(NinjaPlan *plan, size_t edge) {
    Work *work = &plan->work[edge];
    vec_each (maker, &work->makers) {
        if (plan->work[*maker].state != WORK_DONE) {
            vec_push(&plan->work[*maker].users, edge);
            work->awaited++;
        }
    }
    enter(plan, edge, work->awaited ? WORK_WAITING : judge(plan, edge));
}

/* Brings the edge and all before it into the plan, and lists the validations that they ask for. */
static bool visit(NinjaPlan *plan, size_t goal, Indices *validations, Error *error) {
    if (plan->work[goal].state > WORK_VISITING)
        return true;
    Indices path = {0};
    vec_push(&path, goal);
    bool sound = open_visit(plan, goal, error);
    while (sound && path.count) {
        size_t edge = path.items[path.count - 1];
        Work *work = &plan->work[edge];
        if (work->visited == work->makers.count) {
            close_visit(plan, edge);
            add_makers(validations, edge_nodes(&plan->graph->edges.items[edge], PART_VALIDATIONS,
                                               PART_VALIDATIONS));
            path.count--;
            continue;
        }
        size_t maker = work->makers.items[work->visited++];
        if (plan->work[maker].state <= WORK_VISITING) {
            sound = open_visit(plan, maker, error);
            vec_push(&path, maker);
        }
    }
    vec_free(&path);
    return sound;
}

typedef bool Spread(NinjaPlan *plan, size_t edge, size_t group);

/* Applies `step` to the edge, and to the makers of each edge for which it gives true. */
static void spread_to_makers(NinjaPlan *plan, size_t first, size_t group, Spread *step) {
    Indices pending = {0};
    vec_push(&pending, first);
    while (pending.count) {
        size_t edge = pending.items[--pending.count];
        if (step(plan, edge, group))
            vec_each (maker, &plan->work[edge].makers)
                vec_push(&pending, *maker);
    }
    vec_free(&pending);
}

static bool share(NinjaPlan *plan, size_t edge, size_t group) {
    Work *work = &plan->work[edge];
    if (!work->claims || work->group == group || work->group == SHARED_GROUP)
        return false;
    work->group = SHARED_GROUP;
    return true;
}

static bool claim(NinjaPlan *plan, size_t edge, size_t group) {
    Work *work = &plan->work[edge];
    if (work->claims++) {
        spread_to_makers(plan, edge, group, share);
        return false;
    }
    work->group = group;
    recount(plan, edge);
    double seconds = ninja_edge_seconds(plan->graph, edge);
    if (work->counted)
        plan_group_at(plan, group)->cost += seconds > 0 ? seconds : UNTIMED_SECONDS;
    return true;
}

static bool release(NinjaPlan *plan, size_t edge, size_t group) {
    (void)group;
    plan->work[edge].claims--;
    recount(plan, edge);
    return !plan->work[edge].claims;
}

bool ninja_plan_want(NinjaPlan *plan, size_t edge, size_t group, Error *error) {
    Work *work = &plan->work[edge];
    if (!plan->time_count && !ninja_refresh(plan->graph, error))
        return false;
    if (!work->goal && work->state == WORK_DONE)
        vec_push(&plan->reached, edge);
    work->goal = true;
    Indices goals = {0};
    vec_push(&goals, edge);
    bool sound = true;
    while (sound && goals.count) {
        size_t goal = goals.items[--goals.count];
        sound = visit(plan, goal, &goals, error);
        if (sound) {
            vec_push(&plan_group_at(plan, group)->goals, goal);
            spread_to_makers(plan, goal, group, claim);
        }
    }
    vec_free(&goals);
    return sound && ninja_save_sources(plan->graph, error);
}

void ninja_plan_drop(NinjaPlan *plan, size_t group) {
    Indices *goals = &plan_group_at(plan, group)->goals;
    while (goals->count)
        spread_to_makers(plan, goals->items[--goals->count], group, release);
}

size_t ninja_plan_next(NinjaPlan *plan) {
    size_t edge = ninja_queue_take(plan);
    if (edge != NO_EDGE) {
        plan->pools[plan->graph->edges.items[edge].pool].running++;
        enter(plan, edge, WORK_RUNNING);
    }
    return edge;
}

void ninja_plan_settle(NinjaPlan *plan, size_t edge, WorkState state) {
    plan->pools[plan->graph->edges.items[edge].pool].running--;
    enter(plan, edge, state);
    Indices ended = {0};
    if (state != WORK_READY)
        vec_push(&ended, edge);
    while (ended.count) {
        const Work *work = &plan->work[ended.items[--ended.count]];
        vec_each (index, &work->users) {
            Work *user = &plan->work[*index];
            if (user->state != WORK_WAITING || (state == WORK_DONE && --user->awaited))
                continue;
            enter(plan, *index, state == WORK_DONE ? judge(plan, *index) : WORK_FAILED);
            if (user->state == state)
                vec_push(&ended, *index);
        }
    }
    vec_free(&ended);
}

size_t ninja_plan_group(const NinjaPlan *plan, size_t edge) {
    return plan->work[edge].state == WORK_UNSEEN ? SHARED_GROUP : plan->work[edge].group;
}

bool ninja_plan_needs(const NinjaPlan *plan, size_t edge) {
    return plan->work[edge].claims != 0;
}

size_t ninja_plan_next_reached(NinjaPlan *plan) {
    return plan->reported < plan->reached.count ? plan->reached.items[plan->reported++] : NO_EDGE;
}

size_t ninja_plan_remaining(const NinjaPlan *plan) {
    return plan->remaining;
}

const char *ninja_plan_missing_input(const NinjaPlan *plan, size_t edge) {
    Nodes inputs = edge_nodes(&plan->graph->edges.items[edge], PART_INPUTS, PART_ORDER_ONLY);
    vec_each (input, &inputs)
        if ((*input)->edge == NO_EDGE &&
            faccessat(plan->graph->folder_descriptor, (*input)->path, F_OK, 0) != 0)
            return (*input)->path;
    return NULL;
}
