#include "build/suites/cmake/survey.h"

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "build/suites/cmake/build.h"
#include "build/suites/cmake/discovery.h"
#include "build/suites/cmake/test_queue.h"

static const double CUSTOM_COMMAND_TIMEOUT = 3600;

typedef struct {
    size_t open_goals, open_tests;
    bool tried, failed, dropped, finished;
} UnitState;

typedef struct {
    const Probing *probing;
    CmakeSuite *model;
    const SurveyPlan *plan;
    Task *task;
    Goals goals;
    size_t *first_goal, *next_goal; /* the goals of each edge, as a list of places from 1 */
    UnitState *units;
    size_t open_shared_goals;
    Build *build;
    TestQueue *tests;
    bool build_ended;
    Daemons daemons;
} Survey;

static void add_goal(Survey *survey, Goal goal) {
    vec_push(&survey->goals, goal);
    if (goal.optional)
        return;
    if (goal.unit == NO_UNIT) {
        survey->open_shared_goals++;
    } else {
        survey->units[goal.unit].open_goals++;
        survey->units[goal.unit].tried = true;
    }
}

static void add_target(Survey *survey, size_t edge) {
    const Bitset *units = survey->plan->units;
    size_t group = survey->model->owners[edge];
    if (group == NO_UNIT)
        add_goal(survey, (Goal){edge, .unit = NO_UNIT});
    for (size_t unit = group; unit != NO_UNIT; unit = survey->model->peers[unit].next)
        if (bitset_has(units, unit) || (!bitset_count(units) && unit == group))
            add_goal(survey, (Goal){edge, .unit = unit});
}

static bool is_chosen(const Survey *survey, const Test *test, const Bitset *targets) {
    const Bitset *units = survey->plan->units;
    if (!targets)
        return bitset_has(units, test->unit);
    return bitset_has(targets, test->edge) &&
           (bitset_has(units, test->unit) || !bitset_count(units));
}

static void add_needs(Survey *survey, const Test *test, size_t unit, bool optional) {
    if (test->kind == TEST_OF_PROGRAM)
        add_goal(survey, (Goal){test->edge, unit, optional});
    vec_each (edge, &test->needs)
        add_goal(survey, (Goal){*edge, unit, optional});
}

static void add_whole_build(Survey *survey, size_t unit) {
    vec_each (goal, &survey->model->goals)
        add_goal(survey, (Goal){goal->edge, unit, .optional = true});
    vec_each (extra, &survey->model->extras)
        add_goal(survey, (Goal){extra->edge, unit, .optional = true});
}

/* A setup test's program counts for its own category if that is chosen, and otherwise for one that
 * requires the fixture. A test does not answer for one that it merely depends on. Returns whether
 * any of these tests needs the whole build. */
static bool add_test(Survey *survey, size_t index, const Bitset *targets) {
    const Test *tests = survey->model->tests.items, *test = &tests[index];
    TestIndices others = {0};
    test_queue_add(survey->tests, index, &others);
    size_t helpers = others.count;
    test_queue_add_earlier(survey->tests, index, survey->plan->left_out, &others);
    survey->units[test->unit].open_tests++;
    survey->units[test->unit].tried = true;
    add_needs(survey, test, test->unit, false);
    bool needs_whole_build = test->kind == TEST_OF_BUILD;
    for (size_t i = 0; i < others.count; i++) {
        const Test *other = &tests[others.items[i]];
        needs_whole_build |= other->kind == TEST_OF_BUILD;
        if (!is_chosen(survey, other, targets))
            add_needs(survey, other, test->unit, i >= helpers);
    }
    vec_free(&others);
    return needs_whole_build;
}

static void add_tests(Survey *survey, const Bitset *targets) {
    const CmakeSuite *model = survey->model;
    size_t needs_whole_build = NO_UNIT;
    for (size_t index = 0; index < model->tests.count; index++)
        if (is_chosen(survey, &model->tests.items[index], targets) &&
            add_test(survey, index, targets))
            needs_whole_build = model->tests.items[index].unit;
    if (needs_whole_build != NO_UNIT)
        add_whole_build(survey, needs_whole_build);
}

/* A test may load a plugin, or read a file that a custom target makes, without saying so. */
static void add_surroundings(Survey *survey) {
    const SurveyPlan *plan = survey->plan;
    const CmakeSuite *model = survey->model;
    bool everything = !plan->targets && bitset_count(plan->units) == plan->units->size;
    vec_each (goal, &model->goals) {
        const Target *program = model->programs[goal->edge];
        bool helps = plan->run && !(program && program->is_test) && survey->units[goal->unit].tried;
        if (plan->targets ? helps && !bitset_has(model->archives, goal->edge)
                          : bitset_has(plan->units, goal->unit))
            add_goal(survey, *goal);
    }
    vec_each (extra, &model->extras)
        if (everything ||
            (plan->run && !bitset_has(model->archives, extra->edge) && !extra->needs_categories))
            add_goal(survey, (Goal){extra->edge, NO_UNIT, .optional = extra->needs_categories});
}

static void choose_goals(Survey *survey) {
    const SurveyPlan *plan = survey->plan;
    const NinjaGraph *graph = survey->model->tree.graph;
    Bitset *targets = plan->targets ? bitset_new(ninja_edge_count(graph)) : NULL;
    for (size_t i = 0; targets && i < plan->targets->count; i++) {
        size_t edge = ninja_edge_making(graph, plan->targets->items[i]);
        if (edge != NO_EDGE)
            bitset_add(targets, edge);
        if (edge != NO_EDGE && !(plan->run && edge == ninja_edge_making(graph, "all")))
            add_target(survey, edge);
    }
    if (!targets)
        bitset_each (unit, plan->units)
            survey->units[unit].tried = true;
    if (plan->run)
        add_tests(survey, targets);
    add_surroundings(survey);
    free(targets);
}

static void index_goals(Survey *survey) {
    survey->first_goal = mem_alloc(ninja_edge_count(survey->model->tree.graph) + 1, sizeof(size_t));
    survey->next_goal = mem_alloc(survey->goals.count + 1, sizeof(size_t));
    for (size_t i = 0; i < survey->goals.count; i++) {
        size_t *first = &survey->first_goal[survey->goals.items[i].edge];
        survey->next_goal[i] = *first;
        *first = i + 1;
    }
}

static void review_unit(Survey *survey, size_t unit) {
    UnitState *state = &survey->units[unit];
    bool built = !state->open_goals && (!survey->open_shared_goals || survey->build_ended);
    bool over = built || state->dropped || (state->failed && survey->build_ended);
    if (!state->tried || state->finished || state->open_tests || !over ||
        task_cancelled(survey->task) || build_was_stopped(survey->build))
        return;
    state->finished = true;
    survey->probing->observer->unit_finished(survey->probing->observer->self, unit);
}

static void review_units(Survey *survey) {
    for (size_t unit = 0; unit < survey->plan->units->size; unit++)
        review_unit(survey, unit);
}

static void show_progress(void *self) {
    const Survey *survey = self;
    const Observer *observer = survey->probing->observer;
    observer->steps_left(observer->self,
                         build_steps_left(survey->build) + test_queue_remaining(survey->tests));
}

static void goal_reached(void *self, size_t edge) {
    Survey *survey = self;
    for (size_t place = survey->first_goal[edge]; place; place = survey->next_goal[place - 1]) {
        const Goal *goal = &survey->goals.items[place - 1];
        if (goal->optional)
            continue;
        if (goal->unit != NO_UNIT) {
            survey->units[goal->unit].open_goals--;
            review_unit(survey, goal->unit);
        } else if (!--survey->open_shared_goals) {
            review_units(survey);
        }
    }
    test_queue_start(survey->tests, survey->task);
}

static void step_judged(void *self, size_t unit, bool failed, Reaction reaction) {
    Survey *survey = self;
    UnitState *state = &survey->units[unit];
    state->failed |= failed;
    if (reaction == REACT_STOP)
        task_cancel(survey->task);
    if (reaction == REACT_DROP_UNIT && !state->dropped) {
        state->dropped = true;
        build_drop(survey->build, unit);
        test_queue_drop(survey->tests, unit);
    }
    review_unit(survey, unit);
}

static void test_ended(void *self, const Test *test, bool failed, Reaction reaction) {
    ((Survey *)self)->units[test->unit].open_tests--;
    step_judged(self, test->unit, failed, reaction);
}

/* A test that is no program of the build may well start ninja itself, so it waits for ours. All
 * tests wait where a command has to come between the build and them. */
static bool is_built(void *self, const Test *test) {
    const Survey *survey = self;
    return survey->build_ended ||
           (test->kind == TEST_OF_PROGRAM && !survey->model->custom.before.count &&
            build_has_reached(survey->build, test->edge) && !survey->units[test->unit].open_goals &&
            !survey->open_shared_goals);
}

static bool is_unbuildable(void *self, const Test *test) {
    const Survey *survey = self;
    return survey->build_ended && test->kind == TEST_OF_PROGRAM &&
           !build_has_reached(survey->build, test->edge);
}

/* No test may run once a command that `prepares` for them has failed, as with ctest. */
static void run_custom_commands(Survey *survey, const StrList *commands, bool prepares) {
    const Suite *suite = survey->probing->suite;
    StrList env = suite_run_env(suite);
    for (size_t i = 0; survey->plan->run && i < commands->count && !task_cancelled(survey->task);
         i++) {
        StrList words = {0};
        strlist_add_shell_words(&words, commands->items[i]);
        JobSpec job = {JOB_TEST,
                       &words,
                       .folder = survey->model->tree.folder,
                       .env = &env,
                       .timeout = CUSTOM_COMMAND_TIMEOUT,
                       .daemons = &survey->daemons};
        JobResult result = {0};
        char *said = words.count ? job_output(survey->task, &job, &result) : NULL;
        if (prepares && !job_passed(&result) && !task_cancelled(survey->task)) {
            error_set(EXIT_INCONCLUSIVE, survey->probing->error,
                      "`%s` of CTestCustom.cmake fails: %s%.600s", commands->items[i],
                      result.problem, str_trim(said));
            task_cancel(survey->task);
        }
        free(said);
        strlist_free(&words);
    }
    strlist_free(&env);
}

static void run_survey(Task *task, void *argument) {
    Survey *survey = argument;
    survey->task = task;
    task_spawn(task, build_run, survey->build);
    for (void *ended; (ended = task_wait(task)); show_progress(survey)) {
        if (ended == survey->build) {
            if (build_was_stopped(survey->build))
                task_cancel(task);
            run_custom_commands(survey, &survey->model->custom.before, true);
            survey->build_ended = true;
            review_units(survey);
        } else {
            test_queue_finish(survey->tests, ended);
        }
        test_queue_start(survey->tests, task);
    }
    run_custom_commands(survey, &survey->model->custom.after, false);
    daemons_end(&survey->daemons);
    if (!task_cancelled(task) && test_queue_remaining(survey->tests))
        error_set(EXIT_BAD_INPUT, survey->probing->error,
                  "some tests wait for one another; mend the cycle in their DEPENDS properties");
}

/* ctest makes this folder, and the SYCL-CTS's tests write into it. */
static bool make_testing_folder(const CmakeSuite *model, Error *error) {
    char *folder = path_join(model->tree.folder, "Testing/Temporary");
    bool made =
        !path_exists_in(model->tree.folder, "CTestTestfile.cmake") || folder_make(folder, error);
    free(folder);
    return made;
}

static Bitset *groups_of(const CmakeSuite *model, const Bitset *units) {
    Bitset *groups = units ? bitset_new(units->size) : NULL;
    if (units)
        bitset_each (unit, units)
            bitset_add(groups, model_group(model, unit));
    return groups;
}

bool cmake_survey(Task *task, Suite *suite, const SurveyPlan *plan, const Observer *observer,
                  Error *error) {
    CmakeSuite *model = suite->own;
    Probing probing = {suite, observer, error};
    if (plan->run &&
        !(make_testing_folder(model, error) && discovery_refresh(task, &probing, plan->units)))
        return false;
    Survey survey = {&probing, model, plan,
                     .units = mem_alloc(suite->units.count + 1, sizeof(UnitState))};
    survey.tests =
        test_queue_new(&probing, (TestListener){&survey, is_built, is_unbuildable, test_ended});
    choose_goals(&survey);
    index_goals(&survey);
    Bitset *hurried = groups_of(model, plan->hurried);
    survey.build = build_new(&probing, &survey.goals, hurried,
                             (BuildListener){&survey, goal_reached, step_judged, show_progress});
    task_call(task, run_survey, &survey);
    build_free(survey.build);
    test_queue_free(survey.tests);
    vec_free(&survey.goals);
    free(survey.first_goal);
    free(survey.next_goal);
    free(survey.units);
    free(hurried);
    return !error->status;
}
