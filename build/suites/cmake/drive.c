#include "build/suites/cmake/drive.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "build/ninja/plan.h"

/* A goal is open until it is built and, where tests are run, has been run. */
typedef struct {
    size_t open_goals, running;
    bool failed, dropped, finished;
} UnitState;

typedef struct Work Work;

typedef struct {
    const Probing *probing;
    CmakeSuite *model;
    const SurveyPlan *survey;
    NinjaPlan *plan;
    Task *task;
    UnitState *units;
    size_t *goal_units; /* for each edge that is a goal */
    VEC(Work *) running;
    size_t building, goals_left, tests_left;
    bool stopped;
} Drive;

struct Work {
    Drive *drive;
    Task *task;
    size_t edge, unit;
    bool test;
    Step step;
    Reaction reaction;
};

char *drive_script(const NinjaCommand *command) {
    Text script = {0};
    if (command->response_file) {
        text_add(&script, "printf %s ");
        text_add_shell_word(&script, command->response);
        text_add(&script, " > ");
        text_add_shell_word(&script, command->response_file);
        text_add(&script, "\n");
    }
    text_add(&script, command->text);
    return text_take(&script);
}

/* ninja would stop the whole build here. As a step, it fails only those that need the file. */
static char *missing_input_script(const char *input, const char *output) {
    char *message = str_format(
        "ninja: error: '%s', needed by '%s', missing and no known rule to make it", input, output);
    char *quoted = str_shell_word(message), *file = str_shell_word(input);
    char *script = str_format("test -e %s || printf '%%s\\n' %s >&2; false", file, quoted);
    free(file);
    free(quoted);
    free(message);
    return script;
}

static void run_edge(Task *task, void *argument) {
    Work *work = argument;
    Drive *drive = work->drive;
    const Tree *tree = &drive->model->tree;
    const SuiteSpec *spec = &drive->probing->suite->spec;
    const char *output = ninja_edge_output(tree->graph, work->edge);
    const char *missing = ninja_plan_missing_input(drive->plan, work->edge);
    EdgeKind kind = ninja_edge_kind(tree->graph, work->edge);
    NinjaCommand command = ninja_command(tree->graph, work->edge);
    char *script = missing ? missing_input_script(missing, output) : drive_script(&command);
    char *source = kind == EDGE_COMPILE && ninja_edge_source(tree->graph, work->edge)
                       ? path_join(tree->folder, ninja_edge_source(tree->graph, work->edge))
                       : NULL;
    work->step = (Step){kind == EDGE_LINK ? STAGE_LINK : STAGE_COMPILE,
                        work->unit,
                        output,
                        source,
                        script,
                        tree->folder,
                        &drive->model->env,
                        .failed = true};
    JobSpec job = {JOB_BUILD, .script = missing ? script : command.text,
                   .timeout = spec->step_timeout};
    work->reaction = ninja_plan_begin(drive->plan, work->edge, drive->probing->error)
                         ? step_run(task, drive->probing, &work->step, job, NULL)
                         : REACT_STOP;
    free(source);
    free(script);
    ninja_command_free(&command);
}

static void run_test(Task *task, void *argument) {
    Work *work = argument;
    CmakeSuite *model = work->drive->model;
    const char *target = ninja_edge_output(model->tree.graph, work->edge);
    char *path = path_join(model->tree.folder, target);
    Program program = {work->unit, target, path,
                       .folder = model_program(model, work->edge)->folder};
    work->reaction = program_run(task, work->drive->probing, &model->device, &program, &work->step);
    free(path);
}

static void start(Drive *drive, size_t edge, size_t unit, bool test) {
    Work *work = mem_alloc(1, sizeof *work);
    *work = (Work){.drive = drive, .edge = edge, .unit = unit, .test = test};
    work->task = task_spawn(drive->task, test ? run_test : run_edge, work);
    vec_push(&drive->running, work);
    drive->building += !test;
    drive->tests_left += test;
    if (unit != NO_UNIT)
        drive->units[unit].running++;
}

static void finish_unit(Drive *drive, size_t unit) {
    const Observer *observer = drive->probing->observer;
    if (!drive->units[unit].finished && drive->survey)
        observer->unit_finished(observer->self, unit);
    drive->units[unit].finished = true;
}

static void review_unit(Drive *drive, size_t unit) {
    const UnitState *state = unit == NO_UNIT ? NULL : &drive->units[unit];
    if (state && !state->running && (state->dropped || !state->open_goals))
        finish_unit(drive, unit);
}

static void take_reached_goals(Drive *drive) {
    for (size_t edge; (edge = ninja_plan_next_reached(drive->plan)) != NO_EDGE;) {
        size_t unit = drive->goal_units[edge];
        drive->goals_left--;
        if (unit == NO_UNIT || drive->units[unit].dropped)
            continue;
        if (drive->survey && drive->survey->run && model_program(drive->model, edge))
            start(drive, edge, unit, true);
        else
            drive->units[unit].open_goals--;
        review_unit(drive, unit);
    }
}

/* Code outside the categories belongs to the only one that needs it. With one category selected all
 * of it would, so then the folder decides. */
static size_t blamed_unit(const Drive *drive, size_t edge) {
    size_t group = ninja_plan_group(drive->plan, edge);
    bool several =
        drive->survey && bitset_count(drive->survey->units) > 1 && !drive->survey->targets;
    return group == SHARED_GROUP || (drive->model->owners[edge] == NO_UNIT && !several) ? NO_UNIT
                                                                                        : group;
}

static void start_what_is_ready(Drive *drive) {
    take_reached_goals(drive);
    size_t edge;
    while (drive->building < job_slots(drive->task) &&
           (edge = ninja_plan_next(drive->plan)) != NO_EDGE)
        start(drive, edge, blamed_unit(drive, edge), false);
    take_reached_goals(drive);
}

static void drop_unit(Drive *drive, size_t unit) {
    drive->units[unit].dropped = true;
    ninja_plan_drop(drive->plan, unit);
    vec_each (work, &drive->running)
        if ((*work)->test ? (*work)->unit == unit : !ninja_plan_needs(drive->plan, (*work)->edge))
            task_cancel((*work)->task);
}

static void record_edge(Drive *drive, const Work *work) {
    if (!step_passed(&work->step)) {
        ninja_plan_failed(drive->plan, work->edge);
        return;
    }
    double seconds = work->step.job.seconds;
    if (work->unit != NO_UNIT)
        drive->probing->suite->units.items[work->unit].build_seconds +=
            seconds - ninja_edge_seconds(drive->model->tree.graph, work->edge);
    drive->stopped |=
        !ninja_plan_succeeded(drive->plan, work->edge, seconds, drive->probing->error);
}

static void take_result(Drive *drive, Work *work) {
    vec_each (slot, &drive->running)
        if (*slot == work)
            *slot = drive->running.items[--drive->running.count];
    drive->building -= !work->test;
    drive->tests_left -= work->test;
    if (!work->test)
        record_edge(drive, work);
    drive->stopped |= work->reaction == REACT_STOP;
    if (work->unit != NO_UNIT) {
        UnitState *state = &drive->units[work->unit];
        state->running--;
        state->failed |= work->step.failed;
        state->open_goals -= work->test && work->step.job.end != JOB_CANCELLED && !drive->stopped;
        if (work->reaction == REACT_DROP_UNIT)
            drop_unit(drive, work->unit);
        review_unit(drive, work->unit);
    }
    if (drive->stopped)
        task_cancel(drive->task);
    free(work);
}

static void run_plan(Task *task, void *argument) {
    Drive *drive = argument;
    const Observer *observer = drive->probing->observer;
    drive->task = task;
    for (Work *work = NULL;; take_result(drive, work)) {
        if (!task_cancelled(task))
            start_what_is_ready(drive);
        if (drive->survey)
            observer->steps_left(observer->self,
                                 ninja_plan_remaining(drive->plan) + drive->tests_left);
        if (!(work = task_wait(task)))
            break;
    }
    for (size_t unit = 0; unit < drive->probing->suite->units.count; unit++)
        if (drive->units[unit].failed && !task_cancelled(task))
            finish_unit(drive, unit);
}

static bool plan_goals(Drive *drive, const Goals *goals) {
    Bitset *wanted = bitset_new(ninja_edge_count(drive->model->tree.graph));
    bool planned = true;
    vec_each (goal, goals) {
        if (!planned || bitset_has(wanted, goal->edge))
            continue;
        bitset_add(wanted, goal->edge);
        drive->goal_units[goal->edge] = goal->unit;
        drive->goals_left++;
        if (goal->unit != NO_UNIT)
            drive->units[goal->unit].open_goals++;
        planned = ninja_plan_want(drive->plan, goal->edge,
                                  goal->unit == NO_UNIT ? SHARED_GROUP : goal->unit,
                                  drive->probing->error);
    }
    free(wanted);
    if (drive->survey && drive->survey->hurried)
        bitset_each (unit, drive->survey->hurried)
            ninja_plan_hurry(drive->plan, unit);
    return planned;
}

bool drive_goals(Task *task, const Probing *probing, const Goals *goals, const SurveyPlan *plan) {
    CmakeSuite *model = probing->suite->own;
    const Tree *tree = &model->tree;
    while (model->building && !task_cancelled(task))
        task_sleep(task, 0.02);
    if (task_cancelled(task))
        return false;
    model->building = true;
    size_t units = probing->suite->units.count;
    NinjaPlanSpec spec = {units, tree->toolchain.compiles_stale_until,
                          tree->toolchain.links_stale_until};
    Drive drive = {probing,
                   model,
                   plan,
                   ninja_plan_new(tree->graph, &spec),
                   .units = mem_alloc(units + 1, sizeof(UnitState)),
                   .goal_units = mem_alloc(ninja_edge_count(tree->graph) + 1, sizeof(size_t))};
    bool planned = plan_goals(&drive, goals);
    if (planned)
        task_call(task, run_plan, &drive);
    ninja_plan_free(drive.plan);
    vec_free(&drive.running);
    free(drive.goal_units);
    free(drive.units);
    model->building = false;
    return planned && !drive.goals_left && !drive.stopped;
}
