/* Answers ninja's requests: from a record where there is one, and otherwise by running a step. */
#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/build_state.h"

static void stop_awaiting(Build *build, size_t edge) {
    build->awaited -= build->edges[edge].awaited;
    build->edges[edge].awaited = false;
}

void build_settle_edge(Build *build, size_t edge) {
    stop_awaiting(build, edge);
    if (!build->edges[edge].due)
        return;
    build->edges[edge].due = false;
    build->steps_left--;
    size_t index = build_object_group(build, edge);
    GroupState *group = index == NO_UNIT ? NULL : &build->groups[index];
    if (group && !--group->due_objects && !group->failed && !group->dropped)
        build->linkable_groups++;
}

void build_drop(Build *build, size_t unit) {
    if (!bitset_has(build->units, unit))
        return;
    bitset_remove(build->units, unit);
    Edges unneeded = {0};
    vec_each (goal, build->goals)
        if (goal->unit == unit && !goal->optional)
            demand_remove(build->demand, goal->edge, &unneeded);
    build->groups[model_group(build->model, unit)].dropped |= unneeded.count > 0;
    vec_each (edge, &unneeded)
        build_settle_edge(build, *edge);
    vec_each_pointer (command, &build->running)
        if (command->edge != NO_EDGE && build->edges[command->edge].progress == EDGE_RUNNING &&
            demand_is_abandoned(build->demand, command->edge))
            task_cancel(command->task);
    vec_free(&unneeded);
}

static void set_outcome(Build *build, size_t edge, bool passed) {
    size_t group = demand_group(build->demand, edge);
    if (group != NO_UNIT && !passed)
        build->groups[group].failed = true;
    build->edges[edge].progress = passed ? EDGE_PASSED : EDGE_FAILED;
    build_settle_edge(build, edge);
}

/* Twins have one command, and we cannot tell which of them ninja means. */
static bool is_known(const Build *build, size_t edge) {
    return edge != NO_EDGE && !ninja_edge_has_twin(build->model->tree.graph, edge);
}

static bool is_unwanted(const Build *build, size_t edge) {
    return is_known(build, edge) && demand_is_abandoned(build->demand, edge);
}

static bool replay(Build *build, size_t edge) {
    if (!build->model->tree.ninja.hooked || !records_replay(build->model->tree.records, edge))
        return false;
    set_outcome(build, edge, true);
    return true;
}

void build_take_request(Build *build, const NinjaRequest *request) {
    size_t edge = ninja_edge_running(build->model->tree.graph, request->command);
    EdgeProgress progress = is_known(build, edge) ? build->edges[edge].progress : EDGE_UNTRIED;
    if (progress == EDGE_RUNNING) {
        vec_each_pointer (command, &build->running)
            if (command->edge == edge)
                command->request = request->number;
    } else if (progress != EDGE_UNTRIED || is_unwanted(build, edge)) {
        ninja_run_answer(build->ninja, request->number, progress == EDGE_PASSED);
    } else if (is_known(build, edge) && replay(build, edge)) {
        ninja_run_answer(build->ninja, request->number, true);
    } else {
        Command *command = mem_alloc(1, sizeof *command);
        *command = (Command){build, request->number, edge, .command = str_dup(request->command)};
        vec_push(&build->waiting, command);
    }
}

/* Code outside the categories belongs to the only one that needs it. With one category chosen all
 * of it would, so then the folder decides. */
static size_t blamed_group(const Build *build, size_t edge) {
    if (edge == NO_EDGE)
        return NO_UNIT;
    size_t group = demand_group(build->demand, edge);
    return build->model->owners[edge] == NO_UNIT && build->group_count < 2 ? NO_UNIT : group;
}

/* The next unit of the group, from this one on, that still has goals; or NO_UNIT. */
static size_t wanted_peer(const Build *build, size_t unit) {
    while (unit != NO_UNIT && !bitset_has(build->units, unit))
        unit = build->model->peers[unit].next;
    return unit;
}

static void react(Build *build, const Step *step, Reaction reaction) {
    build->stopped |= reaction == REACT_STOP;
    if (step->unit != NO_UNIT && reaction == REACT_DROP_UNIT)
        build_drop(build, step->unit);
    if (step->unit != NO_UNIT && build->listener.judged)
        build->listener.judged(build->listener.self, step->unit, step->failed, reaction);
}

/* The observer hears of a failure once for each test that runs the program. */
static void report_to_peers(Task *task, Build *build, Step step, const char *log) {
    const Observer *observer = build->probing->observer;
    step.log = log;
    while (!build->stopped &&
           (step.unit = wanted_peer(build, build->model->peers[step.unit].next)) != NO_UNIT)
        react(build, &step, observer->step_finished(task, observer->self, &step));
}

/* ninja would stop the whole build here. As a step, it fails only those that need the file. */
static char *missing_source_script(const char *input, const char *output) {
    char *message = str_format(
        "ninja: error: '%s', needed by '%s', missing and no known rule to make it", input, output);
    char *quoted = str_shell_word(message), *file = str_shell_word(input);
    char *script = str_format("test -e %s || printf '%%s\\n' %s >&2; false", file, quoted);
    free(file);
    free(quoted);
    free(message);
    return script;
}

typedef struct {
    const Command *command;
    char *log;
} LastAttempt;

static void note_attempt(void *self, Step *step) {
    LastAttempt *last = self;
    const Command *command = last->command;
    str_set(&last->log, str_dup(step->log));
    step->headers_unknown =
        step->failed && command->edge != NO_EDGE &&
        records_lack_headers(command->build->model->tree.records, command->edge);
}

static void record_end(Build *build, size_t edge, const Step *step) {
    Records *records = build->model->tree.records;
    double before = records_seconds(records, edge);
    build->stopped |=
        !records_end(records, edge, step_passed(step), step->job.seconds, build->probing->error);
    if (step->unit != NO_UNIT)
        build->probing->suite->units.items[step->unit].build_seconds +=
            records_seconds(records, edge) - before;
}

static void run_step(Task *task, Command *command, Step *step, const char *script) {
    Build *build = command->build;
    const Probing *probing = build->probing;
    bool recorded = command->edge != NO_EDGE;
    step->folder = build->model->tree.folder;
    step->env = &build->model->tree.env;
    if (recorded && !records_begin(build->model->tree.records, command->edge, probing->error)) {
        build->stopped = true;
        return;
    }
    LastAttempt last = {.command = command};
    JobSpec job = {JOB_BUILD, .script = script, .timeout = probing->suite->spec.step_timeout};
    Reaction reaction =
        step_run(task, probing, step, job, &(StepHooks){&last, .after = note_attempt});
    command->passed = step_passed(step);
    if (recorded) {
        record_end(build, command->edge, step);
        set_outcome(build, command->edge, command->passed);
    }
    if (step->job.end != JOB_CANCELLED)
        react(build, step, reaction);
    if (step->failed && step->unit != NO_UNIT)
        report_to_peers(task, build, *step, last.log);
    free(last.log);
}

static void run_edge(Task *task, Command *command) {
    const Build *build = command->build;
    const Tree *tree = &build->model->tree;
    size_t edge = command->edge;
    EdgeKind kind = ninja_edge_kind(tree->graph, edge);
    const char *output = ninja_edge_output(tree->graph, edge);
    const char *input = kind == EDGE_COMPILE ? ninja_edge_source(tree->graph, edge) : NULL;
    NinjaCommand own = ninja_command(tree->graph, edge);
    char *missing = build_missing_source(build, edge);
    char *script = missing ? missing_source_script(missing, output) : ninja_command_script(&own);
    char *source = input ? path_join(tree->folder, input) : NULL;
    Step step = {kind == EDGE_LINK ? STAGE_LINK : STAGE_COMPILE,
                 wanted_peer(build, blamed_group(build, edge)), output, source, .script = script};
    run_step(task, command, &step, missing ? script : command->command);
    free(source);
    free(script);
    free(missing);
    ninja_command_free(&own);
}

static void run_command(Task *task, void *argument) {
    Command *command = argument;
    if (command->edge != NO_EDGE)
        run_edge(task, command);
    else
        run_step(task, command, &(Step){STAGE_COMPILE, NO_UNIT, .script = command->command},
                 command->command);
}

/* Links and generators go first, since others wait for them. Shared code is asked for only once a
 * link needs it, and is then next. */
static int urgency(const Build *build, size_t edge) {
    if (edge == NO_EDGE || ninja_edge_kind(build->model->tree.graph, edge) != EDGE_COMPILE)
        return 3;
    if (build->edges[edge].standing == STANDING_FAILED)
        return 2;
    return build_object_group(build, edge) == NO_UNIT;
}

static bool goes_before(const Build *build, size_t edge, size_t other) {
    if (urgency(build, edge) != urgency(build, other) || edge == NO_EDGE || other == NO_EDGE)
        return urgency(build, edge) > urgency(build, other);
    const Records *records = build->model->tree.records;
    return records_seconds(records, edge) > records_seconds(records, other);
}

static Command *take_best(Build *build) {
    Commands *waiting = &build->waiting;
    size_t best = 0;
    for (size_t i = 1; i < waiting->count; i++)
        if (goes_before(build, waiting->items[i]->edge, waiting->items[best]->edge))
            best = i;
    Command *command = waiting->items[best];
    vec_remove(waiting, best);
    return command;
}

void build_finish_command(Build *build, Command *command) {
    for (size_t i = build->running.count; i--;)
        if (build->running.items[i] == command)
            vec_remove(&build->running, i);
    if (command->request)
        ninja_run_answer(build->ninja, command->request, command->passed);
    free(command->command);
    free(command);
}

static void refuse_unwanted(Build *build) {
    for (size_t i = build->waiting.count; i--;) {
        Command *command = build->waiting.items[i];
        if (!is_unwanted(build, command->edge))
            continue;
        vec_remove(&build->waiting, i);
        build_finish_command(build, command);
    }
}

void build_start_commands(Build *build) {
    refuse_unwanted(build);
    while (build->waiting.count && build->running.count < job_slots(build->task)) {
        Command *command = take_best(build);
        size_t edge = command->edge;
        if (edge != NO_EDGE) {
            build->edges[edge].progress = EDGE_RUNNING;
            stop_awaiting(build, edge);
        }
        build->generated |=
            edge == NO_EDGE || ninja_edge_kind(build->model->tree.graph, edge) == EDGE_OTHER;
        command->task = task_spawn(build->task, run_command, command);
        vec_push(&build->running, command);
    }
}
