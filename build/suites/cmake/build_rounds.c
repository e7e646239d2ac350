/* Chooses the goals of each round. */
#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/build_state.h"

static const NinjaGraph *graph_of(const Build *build) {
    return build->model->tree.graph;
}

static bool source_exists(const Build *build, const char *source) {
    char *path = path_join(build->model->tree.folder, source);
    bool exists = path_exists(path);
    free(path);
    return exists;
}

char *build_missing_source(const Build *build, size_t edge) {
    StrList sources = ninja_edge_sources(graph_of(build), edge);
    char *missing = NULL;
    vec_each (source, &sources)
        if (!missing && !source_exists(build, *source))
            missing = str_dup(*source);
    strlist_free(&sources);
    return missing;
}

static StrList missing_sources(const Build *build) {
    StrList missing = {0};
    bitset_each (edge, build->needed) {
        StrList sources = ninja_edge_sources(graph_of(build), edge);
        vec_each (source, &sources)
            if (!source_exists(build, *source))
                strlist_add(&missing, *source);
        strlist_free(&sources);
    }
    strlist_sort(&missing);
    return missing;
}

/* The edges that cannot be made, or that nobody wants any more. */
static Bitset *lost_edges(const Build *build) {
    Edges failed = {0};
    bitset_each (edge, build->needed)
        if (build->edges[edge].progress == EDGE_FAILED)
            vec_push(&failed, edge);
    Bitset *lost = ninja_edges_after(graph_of(build), &failed);
    bitset_each (edge, build->needed)
        if (demand_is_abandoned(build->demand, edge))
            bitset_add(lost, edge);
    vec_free(&failed);
    return lost;
}

static Edges generators_of_current_outputs(const Build *build) {
    Edges current = {0}, generators = {0};
    bitset_each (edge, build->needed)
        if (build->edges[edge].standing == STANDING_CURRENT)
            vec_push(&current, edge);
    Bitset *before = ninja_edges_before(graph_of(build), &current);
    bitset_each (edge, before)
        if (ninja_edge_kind(graph_of(build), edge) == EDGE_OTHER && build->edges[edge].due)
            vec_push(&generators, edge);
    free(before);
    vec_free(&current);
    return generators;
}

static Edges own_objects(const Build *build, const Bitset *lost, bool only_hurried) {
    Edges objects = {0};
    bitset_each (edge, build->needed) {
        size_t group = build_object_group(build, edge);
        const EdgeState *state = &build->edges[edge];
        if (group != NO_UNIT && state->due && state->progress == EDGE_UNTRIED &&
            !bitset_has(lost, edge) &&
            (!only_hurried || (build->hurried && bitset_has(build->hurried, group))))
            vec_push(&objects, edge);
    }
    return objects;
}

/* The place of the edge's source in the spec's `edited`, or SIZE_MAX. */
static size_t edit_rank(const Build *build, const Map *edited, size_t edge) {
    StrList sources = edited->entries ? ninja_edge_sources(graph_of(build), edge) : (StrList){0};
    char *path = path_join(build->model->tree.folder, sources.count ? sources.items[0] : "");
    path_normalise(path);
    char **entry = map_get(edited, path);
    free(path);
    strlist_free(&sources);
    return entry ? (size_t)(entry - build->probing->suite->spec.edited.items) : SIZE_MAX;
}

/* What failed last time is the likeliest to fail again, and then what was edited. After that, the
 * longest should start first. */
static bool tells_more(const Build *build, const Map *edited, size_t edge, size_t other) {
    bool failed = build->edges[edge].standing == STANDING_FAILED;
    if (failed != (build->edges[other].standing == STANDING_FAILED))
        return failed;
    size_t rank = edit_rank(build, edited, edge), other_rank = edit_rank(build, edited, other);
    if (rank != other_rank)
        return rank < other_rank;
    const Records *records = build->model->tree.records;
    return records_seconds(records, edge) > records_seconds(records, other);
}

static Edges first_objects(const Build *build, const Bitset *lost) {
    Edges objects = own_objects(build, lost, false);
    Edges first = {mem_alloc(objects.count + 1, sizeof *first.items),
                   .capacity = objects.count + 1};
    size_t *places = mem_alloc(build->units->size + 1, sizeof *places); /* from 1 */
    Map edited = {0};
    vec_each (path, &build->probing->suite->spec.edited)
        map_put(&edited, *path, path);
    vec_each (edge, &objects) {
        size_t *place = &places[build_object_group(build, *edge)];
        if (!*place) {
            vec_push(&first, *edge);
            *place = first.count;
        } else if (tells_more(build, &edited, *edge, first.items[*place - 1])) {
            first.items[*place - 1] = *edge;
        }
    }
    map_free(&edited, NULL);
    free(places);
    vec_free(&objects);
    return first;
}

static void add_milestone(const Build *build, NinjaGoals *goals, size_t number,
                          const Edges *edges) {
    Milestone milestone = {.number = number};
    vec_each (edge, edges)
        strlist_add(&milestone.targets, ninja_edge_output(graph_of(build), *edge));
    if (edges->count)
        vec_push(&goals->milestones, milestone);
}

/* A goal's milestone has the number of its edge. What the tests of all categories need is left out
 * when none of them can be run. */
static void add_open_goals(const Build *build, const Bitset *lost, NinjaGoals *goals) {
    bool any_unit = !build->group_count;
    vec_each (goal, build->goals)
        any_unit |= goal->unit != NO_UNIT && !bitset_has(lost, goal->edge);
    Bitset *added = bitset_new(lost->size);
    vec_each (goal, build->goals) {
        bool possible = goal->optional || !bitset_has(lost, goal->edge);
        if (!possible || build->edges[goal->edge].reached || bitset_has(added, goal->edge) ||
            (goal->unit == NO_UNIT && !any_unit))
            continue;
        bitset_add(added, goal->edge);
        add_milestone(build, goals, goal->edge, &(Edges){&goal->edge, 1, 1});
    }
    free(added);
}

static Edges edges_of_round(const Build *build, Round round, const Bitset *lost) {
    if (round == ROUND_GENERATORS)
        return generators_of_current_outputs(build);
    if (round == ROUND_FIRST)
        return first_objects(build, lost);
    if (round == ROUND_OWN && build->linkable_groups)
        return (Edges){0};
    return own_objects(build, lost, round == ROUND_HURRIED);
}

NinjaGoals build_round_goals(Build *build, Round round) {
    Bitset *lost = lost_edges(build);
    NinjaGoals goals = {0};
    Edges edges = edges_of_round(build, round, lost);
    bitset_each (edge, build->needed)
        build->edges[edge].awaited = false;
    vec_each (edge, &edges)
        build->edges[*edge].awaited = true;
    build->awaited = edges.count;
    add_milestone(build, &goals, NO_EDGE, &edges);
    if (round == ROUND_ALL)
        add_open_goals(build, lost, &goals);
    if (goals.milestones.count)
        goals.missing = missing_sources(build);
    vec_free(&edges);
    free(lost);
    return goals;
}

/* The next ninja writes the response file anew, and judges a generator by its outputs' times. */
static bool can_outlive_ninja(const Build *build, size_t edge) {
    if (edge == NO_EDGE || ninja_edge_kind(graph_of(build), edge) != EDGE_COMPILE ||
        ninja_edge_has_twin(graph_of(build), edge))
        return false;
    char *response_file = ninja_edge_variable(graph_of(build), edge, "rspfile");
    bool can = !response_file;
    free(response_file);
    return can;
}

bool build_round_is_over(const Build *build, Round round) {
    bool done = round == ROUND_OWN ? build->linkable_groups > 0
                                   : round != ROUND_GENERATORS && round != ROUND_ALL &&
                                         !build->awaited && build->running.count;
    vec_each_pointer (command, &build->running)
        done = done && can_outlive_ninja(build, command->edge);
    return done;
}
