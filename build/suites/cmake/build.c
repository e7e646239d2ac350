/* Has the records reviewed, and then runs ninja round by round. */
#include "build/suites/cmake/build_state.h"

static const double POLL_SECONDS = 1;

static void add_goal(Build *build, const Goal *goal) {
    size_t group = model_group(build->model, goal->unit);
    /* A library that only one category uses stays that category's, though ninja builds it anyway.
     */
    if (goal->optional || (group == NO_UNIT && demand_group(build->demand, goal->edge) != NO_UNIT))
        return;
    demand_add(build->demand, goal->edge, group);
    if (group == NO_UNIT)
        return;
    bitset_add(build->units, goal->unit);
    build->group_count += !build->groups[group].wanted;
    build->groups[group].wanted = true;
}

Build *build_new(const Probing *probing, const Goals *goals, const Bitset *hurried,
                 BuildListener listener) {
    CmakeSuite *model = probing->suite->own;
    const NinjaGraph *graph = model->tree.graph;
    size_t units = probing->suite->units.count;
    Build *build = mem_alloc(1, sizeof *build);
    *build = (Build){probing,
                     model,
                     goals,
                     hurried,
                     listener,
                     .demand = demand_new(graph),
                     .edges = mem_alloc(ninja_edge_count(graph) + 1, sizeof(EdgeState)),
                     .groups = mem_alloc(units + 1, sizeof(GroupState)),
                     .units = bitset_new(units)};
    Edges edges = {0};
    vec_each (goal, goals) {
        add_goal(build, goal);
        vec_push(&edges, goal->edge);
    }
    build->needed = ninja_edges_before(graph, &edges);
    vec_free(&edges);
    return build;
}

void build_free(Build *build) {
    demand_free(build->demand);
    vec_free(&build->waiting);
    vec_free(&build->running);
    free(build->needed);
    free(build->edges);
    free(build->groups);
    free(build->units);
    free(build);
}

static void count_what_is_due(Build *build) {
    build->steps_left = build->linkable_groups = 0;
    for (size_t unit = 0; unit < build->units->size; unit++)
        build->groups[unit].due_objects = 0;
    bitset_each (edge, build->needed) {
        size_t group = build_object_group(build, edge);
        build->steps_left += build->edges[edge].due;
        if (group != NO_UNIT)
            build->groups[group].due_objects += build->edges[edge].due;
    }
    for (size_t unit = 0; unit < build->units->size; unit++) {
        const GroupState *group = &build->groups[unit];
        build->linkable_groups +=
            group->wanted && !group->due_objects && !group->failed && !group->dropped;
    }
}

/* Returns whether some outputs are left that have no record, and that ninja may want to make anew.
 */
static bool review(Build *build) {
    Tree *tree = &build->model->tree;
    Bitset *untried = bitset_new(build->needed->size);
    bitset_each (edge, build->needed)
        if (build->edges[edge].progress == EDGE_UNTRIED &&
            ninja_edge_kind(tree->graph, edge) != EDGE_PHONY &&
            !demand_is_abandoned(build->demand, edge))
            bitset_add(untried, edge);
    Standing *standings =
        records_review(build->task, tree->records, untried, build->probing->error);
    bool unrecorded = false;
    bitset_each (edge, untried) {
        build->edges[edge].standing = standings[edge];
        build->edges[edge].due = standings[edge] != STANDING_CURRENT;
        unrecorded |= standings[edge] == STANDING_UNRECORDED;
    }
    count_what_is_due(build);
    build->generated = false;
    free(standings);
    free(untried);
    return unrecorded;
}

static void reach(Build *build, size_t edge) {
    if (edge == NO_EDGE || build->edges[edge].reached)
        return;
    build->edges[edge].reached = true;
    if (build->listener.reached)
        build->listener.reached(build->listener.self, edge);
}

static void take_requests(Build *build, bool refusing) {
    for (NinjaRequest request; ninja_run_next(build->ninja, &request);)
        if (!request.command)
            reach(build, request.milestone);
        else if (refusing)
            ninja_run_answer(build->ninja, request.number, false);
        else
            build_take_request(build, &request);
}

static void refuse_open_requests(Build *build) {
    ninja_run_stop(build->ninja);
    vec_each_pointer (command, &build->waiting)
        build_finish_command(build, command);
    build->waiting.count = 0;
    vec_each_pointer (command, &build->running) {
        ninja_run_answer(build->ninja, command->request, false);
        command->request = 0;
    }
}

static bool is_halted(Build *build) {
    build->stopped |= build->probing->error->status != 0;
    if (build->stopped)
        task_cancel(build->task);
    return task_cancelled(build->task);
}

/* Returns whether it was ninja that ended. */
static bool wait_for_news(Build *build, int descriptor) {
    if (build->listener.progressed)
        build->listener.progressed(build->listener.self);
    void *ended = task_poll(build->task, descriptor, POLL_SECONDS);
    if (ended && ended != build->ninja)
        build_finish_command(build, ended);
    return ended && ended == build->ninja;
}

static void serve_ninja(Build *build, Round round) {
    bool closing = false;
    do {
        take_requests(build, closing);
        if (!closing && !is_halted(build) && !build_round_is_over(build, round))
            build_start_commands(build);
        if (!closing && (is_halted(build) || build_round_is_over(build, round))) {
            refuse_open_requests(build);
            closing = true;
        }
    } while (!wait_for_news(build, ninja_run_descriptor(build->ninja)));
    take_requests(build, closing || build->model->tree.ninja.hooked);
}

static void finish_commands(Build *build) {
    while (!is_halted(build) && (build_start_commands(build), build->running.count))
        wait_for_news(build, -1);
    while (build->running.count)
        wait_for_news(build, -1);
}

static void run_round(Build *build, Round round) {
    Tree *tree = &build->model->tree;
    Error *error = build->probing->error;
    if (build->generated)
        review(build);
    NinjaGoals goals = is_halted(build) ? (NinjaGoals){0} : build_round_goals(build, round);
    if (goals.milestones.count)
        build->ninja = ninja_run_start(build->task, &tree->ninja, &goals, error);
    ninja_goals_free(&goals);
    if (!build->ninja)
        return;
    serve_ninja(build, round);
    if (!task_cancelled(build->task))
        ninja_run_check(build->ninja, error);
    if (!tree->ninja.hooked)
        finish_commands(build);
    refuse_open_requests(build);
    ninja_run_free(build->ninja);
    build->ninja = NULL;
}

static size_t count_passed(const Build *build) {
    size_t count = 0;
    bitset_each (edge, build->needed)
        count += build->edges[edge].progress == EDGE_PASSED;
    return count;
}

/* A ninja without the hook ran the commands itself, and we repeat those that failed for their logs.
 * If one of them passes then, ninja has more to do. */
static void run_unhooked(Build *build) {
    size_t passed;
    do {
        passed = count_passed(build);
        run_round(build, ROUND_ALL);
    } while (count_passed(build) > passed);
}

/* A generator can change a file and leave its time as it was. The records of its users would show
 * that. Where there are none, only the ninja that ran the generator knows of it. */
static bool needs_one_ninja(const Build *build, bool unrecorded) {
    bool generates = false;
    bitset_each (edge, build->needed)
        generates |=
            build->edges[edge].due && ninja_edge_kind(build->model->tree.graph, edge) == EDGE_OTHER;
    return unrecorded && generates;
}

static void run_rounds(Build *build, bool unrecorded) {
    Round round = needs_one_ninja(build, unrecorded) ? ROUND_ALL : ROUND_GENERATORS;
    for (; round <= ROUND_ALL; round++) {
        /* The categories' own objects may yet show that no link needs the shared code. */
        while (round == ROUND_ALL && build->running.count && !build->linkable_groups &&
               !is_halted(build))
            wait_for_news(build, -1);
        run_round(build, round);
    }
    finish_commands(build);
}

/* Whatever lies behind a goal that was reached is up to date, whoever made it. */
static void take_stock(Build *build) {
    Tree *tree = &build->model->tree;
    Edges reached = {0};
    bool failed = false;
    bitset_each (edge, build->needed) {
        failed |= build->edges[edge].progress == EDGE_FAILED;
        if (build->edges[edge].reached)
            vec_push(&reached, edge);
        if (build->edges[edge].progress == EDGE_PASSED)
            records_tidy(tree->records, edge);
    }
    Bitset *current = ninja_edges_before(tree->graph, &reached);
    bitset_each (edge, current)
        if (build->edges[edge].progress != EDGE_UNTRIED || !build->edges[edge].due)
            bitset_remove(current, edge);
    records_adopt(build->task, tree->records, current, build->probing->error);
    vec_each (goal, build->goals)
        if (!failed && !goal->optional && !build->edges[goal->edge].reached &&
            !demand_is_abandoned(build->demand, goal->edge) &&
            (goal->unit != NO_UNIT || !build->group_count))
            error_set(EXIT_INCONCLUSIVE, build->probing->error,
                      "ninja ended before it had made %s, although no step failed",
                      ninja_edge_output(tree->graph, goal->edge));
    free(current);
    vec_free(&reached);
}

void build_run(Task *task, void *argument) {
    Build *build = argument;
    CmakeSuite *model = build->model;
    build->task = task;
    while (model->building && !task_cancelled(task))
        task_sleep(task, 0.02);
    if (task_cancelled(task))
        return;
    model->building = true;
    bool unrecorded = review(build);
    if (model->tree.ninja.hooked)
        run_rounds(build, unrecorded);
    else
        run_unhooked(build);
    if (!is_halted(build))
        take_stock(build);
    build->steps_left = 0;
    build->probing->suite->description.reused_steps = records_reused(model->tree.records);
    model->building = false;
}

size_t build_steps_left(const Build *build) {
    return build->steps_left;
}

bool build_has_reached(const Build *build, size_t edge) {
    return build->edges[edge].reached;
}

bool build_was_stopped(const Build *build) {
    return build->stopped || build->probing->error->status;
}

bool build_goals(Task *task, const Probing *probing, const Goals *goals) {
    Build *build = build_new(probing, goals, NULL, (BuildListener){0});
    task_call(task, build_run, build);
    bool reached = !build_was_stopped(build) && !task_cancelled(task);
    vec_each (goal, goals)
        reached = reached && build_has_reached(build, goal->edge);
    build_free(build);
    return reached;
}
