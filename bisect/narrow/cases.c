/* Runs a test program on fewer of its cases. At the end it runs all but those at fault: that
 * proves the filter, or shows the next failure, which a hang or a crash had hidden. */
#include "bisect/narrow/relink.h"
#include "bisect/narrow/shrink.h"
#include "bisect/narrow/test_start.h"
#include "build/suites/cmake/single_steps.h"

#include "base/path.h"
#include "base/str.h"

enum { MOST_HIDDEN_FAILURES = 20 };

typedef struct {
    NarrowSession *session;
    Scratch scratch;
    char *path, *folder, *making;
    TestStart *start;
    CaseProgram listed; /* the same, as its framework sees it */
    StrList cases;      /* that are searched */
    StrList at_fault;   /* in the program, so far */
    NarrowingList findings;
} Cases;

static Verdict run_with(Task *task, const Cases *cases, const StrList *names) {
    Program program = cases->start->program;
    program.cases = names;
    return test_start_probe(task, cases->session, &program);
}

static Verdict try_cases(Task *task, void *self, const Bitset *chosen) {
    const Cases *cases = self;
    StrList names = shrink_pick(&cases->cases, chosen);
    Verdict verdict = run_with(task, cases, &names);
    strlist_free(&names);
    return verdict;
}

static bool link_combined(Task *task, Cases *cases, Narrowing *narrowing) {
    const Suite *suite = cases->session->suite;
    if (!narrowing_prepare(task, narrowing, false))
        return false;
    StrList objects = single_step_objects(suite, narrowing->target, narrowing->units);
    cases->making = relink_script(narrowing, &objects, &cases->scratch, &cases->path);
    strlist_free(&objects);
    Verdict verdict = narrowing_try(task, narrowing, cases->making, single_step_folder(suite));
    bool linked = verdict.outcome == OUTCOME_PASS;
    if (verdict.outcome == OUTCOME_FAIL)
        narrowing_note(narrowing, "Its categories do not link together now.");
    verdict_free(&verdict);
    return linked;
}

static bool make_program(Task *task, Cases *cases, Narrowing *narrowing) {
    const Suite *suite = cases->session->suite;
    bool made = !suite->spec.kind->builds || (str_equal(narrowing->target, suite->combined)
                                                  ? link_combined(task, cases, narrowing)
                                                  : narrowing_prepare(task, narrowing, true));
    cases->start = test_start_new(narrowing, cases->path, cases->making);
    return made;
}

static bool list_cases(Task *task, Cases *cases, Narrowing *narrowing) {
    strlist_add_all(&cases->cases, &case_program_list(task, &cases->listed)->cases);
    if (!cases->cases.count && !task_cancelled(task))
        narrowing_note(narrowing, "The program lists no cases.");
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

static bool is_named_by_another(const Narrowing *narrowing, const char *name) {
    vec_each (other, &narrowing->session->all)
        if (name && !(*other)->tried && strlist_has(&(*other)->finding->cases, name))
            return true;
    return false;
}

static bool narrow_one(Task *task, Cases *cases, Narrowing *narrowing) {
    Bitset *hint = bitset_new(cases->cases.count);
    StrList *known = &narrowing->finding->cases;
    const char *named = known->count ? known->items[0] : NULL;
    for (size_t index = 0; index < cases->cases.count; index++)
        if (str_equal(cases->cases.items[index], named))
            bitset_add(hint, index);
    narrowing->tried = true;
    bool needed_later = is_named_by_another(narrowing, named);
    vec_push(&cases->findings, narrowing);
    Bitset *fewest =
        shrink(task, narrowing,
               &(ShrinkProblem){"cases", &cases->cases, hint, .probe = try_cases, .self = cases});
    free(hint);
    if (!fewest)
        return false;
    StrList names = shrink_pick(&cases->cases, fewest);
    strlist_free(known);
    strlist_add_all(known, &names);
    narrowing->by_cases = true;
    vec_each (name, &names)
        strlist_add_once(&cases->at_fault, *name);
    if (names.count == 1 && finding_is(narrowing->finding, "timeout") && !needed_later)
        drop_cases(cases, &names); /* it would hold up each later run */
    strlist_free(&names);
    free(fewest);
    return true;
}

static Verdict try_filter(Task *task, Cases *cases) {
    drop_cases(cases, &cases->at_fault);
    if (!cases->cases.count)
        return (Verdict){.outcome = OUTCOME_UNKNOWN};
    progress_note(cases->session->run->progress, "running the other %zu cases", cases->cases.count);
    return run_with(task, cases, &cases->cases);
}

static bool narrow_hidden(Task *task, Cases *cases, const Verdict *verdict) {
    Narrowing *hidden = narrowing_add(cases->session, findings_first(&verdict->findings));
    const Narrowing *first = cases->findings.items[0];
    strlist_free(&hidden->finding->categories);
    strlist_add_all(&hidden->finding->categories, &first->finding->categories);
    narrowing_note(hidden,
                   "It showed once the cases of the program's other failures were skipped.");
    return narrow_one(task, cases, hidden);
}

static void prove_filter(Task *task, Cases *cases) {
    Verdict verdict = try_filter(task, cases);
    for (int left = MOST_HIDDEN_FAILURES;
         verdict.outcome == OUTCOME_FAIL && left && narrow_hidden(task, cases, &verdict); left--) {
        verdict_free(&verdict);
        verdict = try_filter(task, cases);
    }
    StrList filter = cases->listed.framework->filter(&cases->at_fault, &cases->cases);
    vec_each (narrowing, &cases->findings) {
        if (!narrowing_done((*narrowing)))
            continue;
        if (verdict.outcome == OUTCOME_PASS && filter.count == 1)
            str_set(&(*narrowing)->finding->narrow.filter, str_dup(filter.items[0]));
        else if (verdict.outcome == OUTCOME_FAIL)
            narrowing_note(
                *narrowing,
                "There is no filter, since the program still fails without these cases.");
    }
    strlist_free(&filter);
    verdict_free(&verdict);
}

static void narrow_all(Task *task, Cases *cases, const Narrowing *first) {
    NarrowSession *session = cases->session;
    for (size_t index = 0; index < session->all.count && !run_halted(task, session->run); index++) {
        Narrowing *other = session->all.items[index];
        if (other == first || (!other->tried && other->finding->stage == STAGE_RUN &&
                               str_equal(other->target, first->target) &&
                               str_equal(other->finding->test, first->finding->test) &&
                               str_equal(other->finding->run, first->finding->run) &&
                               bitset_equal(other->units, first->units)))
            narrow_one(task, cases, other);
    }
    if (cases->at_fault.count && !run_halted(task, session->run))
        prove_filter(task, cases);
}

bool narrow_cases(Task *task, Narrowing *narrowing) {
    Cases cases = {narrowing->session, .scratch = scratch_new(narrowing->session)};
    bool made = make_program(task, &cases, narrowing);
    if (made)
        cases.listed = program_cases(cases.session->suite, &cases.start->program);
    bool has_cases = cases.listed.framework != NULL;
    if (has_cases && list_cases(task, &cases, narrowing))
        narrow_all(task, &cases, narrowing);
    case_program_free(&cases.listed);
    test_start_free(cases.start);
    scratch_free(&cases.scratch);
    free(cases.folder);
    free(cases.path);
    free(cases.making);
    strlist_free(&cases.cases);
    strlist_free(&cases.at_fault);
    vec_free(&cases.findings);
    return has_cases || !made;
}
