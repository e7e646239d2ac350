/* Runs a Catch2 program on fewer of its cases. At the end it runs all but those at fault: that
 * proves the filter, or shows the next failure, which a hang or a crash had hidden. */
#include "bisect/narrow/shrink.h"
#include "build/frameworks/catch2.h"
#include "build/suites/cmake/single_steps.h"
#include "build/suites/program.h"

#include "base/path.h"
#include "base/str.h"

enum { MOST_HIDDEN_FAILURES = 20 };

typedef struct {
    Narrowing *narrowing;
    Bench bench;
    char *path, *making;
    Program program;
    StrList cases;  /* that are searched */
    StrList guilty; /* in the program, so far */
    NarrowedList findings;
} Cases;

static void run_program(Task *task, const Probing *probing, void *argument) {
    Step step;
    program_run(task, probing, &(DeviceCheck){.found = true}, argument, &step);
}

static Verdict run_with(Task *task, const Cases *cases, StrList *arguments, const char *only_case) {
    Narrowing *narrowing = cases->narrowing;
    catch2_add_fixed_order(arguments, &narrowing->suite->spec.test_arguments);
    Program program = cases->program;
    program.arguments = arguments;
    program.only_case = only_case;
    Verdict verdict = probe_with(task, narrowing->run, narrowing->suite, run_program, &program);
    strlist_free(arguments);
    return verdict;
}

static Verdict try_cases(Task *task, void *self, const Bitset *chosen) {
    const Cases *cases = self;
    StrList names = shrink_pick(&cases->cases, chosen), arguments = catch2_selecting(&names);
    Verdict verdict = run_with(task, cases, &arguments, names.count == 1 ? names.items[0] : NULL);
    strlist_free(&names);
    return verdict;
}

static bool link_combined(Task *task, Cases *cases, Narrowed *narrowed) {
    const Suite *suite = cases->narrowing->suite;
    if (!narrowed_prepare(task, narrowed, false))
        return false;
    StrList objects = pieces_objects(suite, narrowed->target, narrowed->units);
    cases->making = narrow_link_script(narrowed, &objects, &cases->bench, &cases->path);
    strlist_free(&objects);
    Verdict verdict = narrowed_try(task, narrowed, cases->making, pieces_folder(suite));
    bool linked = verdict.outcome == OUTCOME_PASS;
    if (verdict.outcome == OUTCOME_FAIL)
        narrowed_note(narrowed, "Its categories do not link together now.");
    verdict_free(&verdict);
    return linked;
}

static bool make_program(Task *task, Cases *cases, Narrowed *narrowed) {
    const Suite *suite = cases->narrowing->suite;
    bool builds = suite->spec.kind->builds, made;
    if (builds && str_equal(narrowed->target, suite->combined)) {
        made = link_combined(task, cases, narrowed);
    } else {
        cases->path =
            path_join(builds ? pieces_folder(suite) : suite->spec.source, narrowed->target);
        made = !builds || narrowed_prepare(task, narrowed, true);
    }
    cases->program =
        (Program){NO_UNIT, narrowed->target, cases->path,
                  builds ? pieces_program_folder(suite, narrowed->target) : suite->spec.source,
                  .making = cases->making};
    return made;
}

static bool list_cases(Task *task, Cases *cases, Narrowed *narrowed) {
    const Suite *suite = cases->narrowing->suite;
    StrList words = {0}, env = suite_run_env(suite);
    strlist_add(&words, cases->path);
    strlist_add_all(&words, &suite->spec.test_arguments);
    cases->cases = catch2_list_cases(task,
                                     (JobSpec){JOB_TEST, &words, .folder = cases->program.folder,
                                               .env = &env, .timeout = suite->spec.test_timeout},
                                     false);
    if (!cases->cases.count && !task_cancelled(task))
        narrowed_note(narrowed, "The program lists no cases with --list-tests.");
    strlist_free(&env);
    strlist_free(&words);
    return cases->cases.count > 0;
}

static void drop_cases(Cases *cases, const StrList *names) {
    StrList rest = {0};
    vec_each (name, &cases->cases)
        if (!strlist_has(names, *name))
            strlist_add(&rest, *name);
    strlist_free(&cases->cases);
    cases->cases = rest;
}

static bool is_named_by_another(const Narrowed *narrowed, const char *name) {
    vec_each (other, &narrowed->narrowing->all)
        if (name && !(*other)->tried && json_has_string(json_get((*other)->finding, "cases"), name))
            return true;
    return false;
}

static bool narrow_one(Task *task, Cases *cases, Narrowed *narrowed) {
    Bitset *hint = bitset_new(cases->cases.count);
    const char *named = cJSON_GetStringValue(json_first(json_get(narrowed->finding, "cases")));
    for (size_t index = 0; index < cases->cases.count; index++)
        if (str_equal(cases->cases.items[index], named))
            bitset_add(hint, index);
    narrowed->tried = true;
    bool needed_later = is_named_by_another(narrowed, named);
    vec_push(&cases->findings, narrowed);
    Bitset *fewest =
        shrink(task, narrowed,
               &(ShrinkProblem){"cases", &cases->cases, hint, .probe = try_cases, .self = cases});
    free(hint);
    if (!fewest)
        return false;
    StrList names = shrink_pick(&cases->cases, fewest);
    json_set_strings(narrowed->finding, "cases", &names);
    vec_each (name, &names)
        strlist_add_once(&cases->guilty, *name);
    if (names.count == 1 && narrowed_is(narrowed, "class", "timeout") && !needed_later)
        drop_cases(cases, &names); /* it would hold up each later run */
    strlist_free(&names);
    free(fewest);
    return true;
}

static Verdict try_filter(Task *task, Cases *cases) {
    drop_cases(cases, &cases->guilty);
    if (!cases->cases.count)
        return (Verdict){.outcome = OUTCOME_UNKNOWN};
    StrList arguments = {0};
    strlist_take(&arguments, catch2_skipping(&cases->guilty));
    progress_note(cases->narrowing->run->progress, "running the other %zu cases",
                  cases->cases.count);
    return run_with(task, cases, &arguments, NULL);
}

static bool narrow_hidden(Task *task, Cases *cases, const Verdict *verdict) {
    Narrowed *hidden = narrowed_add(cases->narrowing, json_first(verdict->findings));
    const Narrowed *first = cases->findings.items[0];
    json_set(hidden->finding, "categories", json_copy(json_array_at(first->finding, "categories")));
    narrowed_note(hidden, "It showed once the cases of the program's other failures were skipped.");
    return narrow_one(task, cases, hidden);
}

static void prove_filter(Task *task, Cases *cases) {
    Verdict verdict = try_filter(task, cases);
    for (int left = MOST_HIDDEN_FAILURES;
         verdict.outcome == OUTCOME_FAIL && left && narrow_hidden(task, cases, &verdict); left--) {
        verdict_free(&verdict);
        verdict = try_filter(task, cases);
    }
    char *filter = catch2_skipping(&cases->guilty);
    vec_each (narrowed, &cases->findings) {
        if (!json_flag((*narrowed)->finding, "narrowed"))
            continue;
        if (verdict.outcome == OUTCOME_PASS)
            json_set_text((*narrowed)->finding, "filter", filter);
        else if (verdict_counts(&verdict))
            narrowed_note(*narrowed, "There is no filter, since %s.",
                          verdict.outcome == OUTCOME_FAIL
                              ? "the program still fails without these cases"
                              : "no other case is left");
    }
    free(filter);
    verdict_free(&verdict);
}

static void narrow_all(Task *task, Cases *cases, const Narrowed *first) {
    Narrowing *narrowing = cases->narrowing;
    for (size_t index = 0; index < narrowing->all.count && !run_halted(task, narrowing->run);
         index++) {
        Narrowed *other = narrowing->all.items[index];
        if (other == first ||
            (!other->tried && narrowed_is(other, "stage", "run") &&
             str_equal(other->target, first->target) && bitset_equal(other->units, first->units)))
            narrow_one(task, cases, other);
    }
    if (cases->guilty.count && !run_halted(task, narrowing->run))
        prove_filter(task, cases);
}

bool narrow_cases(Task *task, Narrowed *narrowed) {
    Cases cases = {narrowed->narrowing, .bench = bench_new(narrowed->narrowing)};
    bool made = make_program(task, &cases, narrowed),
         catch2 = made && catch2_is_program(cases.path);
    if (catch2 && list_cases(task, &cases, narrowed))
        narrow_all(task, &cases, narrowed);
    bench_free(&cases.bench);
    free(cases.path);
    free(cases.making);
    strlist_free(&cases.cases);
    strlist_free(&cases.guilty);
    vec_free(&cases.findings);
    return catch2 || !made;
}
