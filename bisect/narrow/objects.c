/* Relinks a program from fewer of its categories' objects. That narrows a failed link, and the run
 * of a program that cannot be told which cases to run. */
#include "bisect/narrow/shrink.h"
#include "build/suites/cmake/single_steps.h"
#include "build/suites/program.h"

#include "base/path.h"
#include "base/str.h"

typedef struct {
    Narrowing *narrowing;
    StrList objects;
} Relinks;

char *narrow_link_script(const Narrowing *narrowing, const StrList *objects, const Scratch *scratch,
                         char **program) {
    const Suite *suite = narrowing->session->suite;
    StrList all = single_step_with_shared(suite, narrowing->target, objects);
    *program = path_join(scratch->folder, path_name(narrowing->target));
    char *link = single_step_link_script(suite, narrowing->target, &all, *program),
         *folder = str_shell_word(single_step_folder(suite));
    char *script = str_format("(cd %s\n%s%s\n) || exit\n", folder, scratch->setup, link);
    free(folder);
    free(link);
    strlist_free(&all);
    return script;
}

static void run_program(Task *task, const Probing *probing, void *argument) {
    Step step;
    program_run(task, probing, &(DeviceCheck){.found = true}, argument, &step);
}

static Verdict try_objects(Task *task, void *self, const Bitset *chosen) {
    const Relinks *relinks = self;
    Narrowing *narrowing = relinks->narrowing;
    NarrowSession *session = narrowing->session;
    Scratch scratch = scratch_new(session);
    StrList objects = shrink_pick(&relinks->objects, chosen);
    char *path, *script = narrow_link_script(narrowing, &objects, &scratch, &path);
    Verdict verdict = narrowing_try(task, narrowing, script, single_step_folder(session->suite));
    if (verdict.outcome == OUTCOME_PASS && narrowing->finding->stage == STAGE_RUN) {
        verdict_free(&verdict);
        Program program = {NO_UNIT, narrowing->target, path,
                           single_step_program_folder(session->suite, narrowing->target),
                           .making = script};
        verdict = probe_with(task, session->run, session->suite, run_program, &program);
    }
    free(script);
    free(path);
    strlist_free(&objects);
    scratch_free(&scratch);
    return verdict;
}

static Bitset *named_in_log(const Relinks *relinks) {
    const char *log = relinks->narrowing->finding->excerpt;
    Bitset *named = bitset_new(relinks->objects.count);
    for (size_t index = 0; log && index < relinks->objects.count; index++)
        if (strstr(log, relinks->objects.items[index]))
            bitset_add(named, index);
    return named;
}

static void set_sources(Narrowing *narrowing) {
    const Suite *suite = narrowing->session->suite;
    Finding *finding = narrowing->finding;
    strlist_free(&finding->sources);
    vec_each (object, &narrowing->objects) {
        char *source = single_step_source(suite, *object);
        const char *below = source ? path_below(source, suite->spec.source) : *object;
        strlist_add(&finding->sources, below ? below : source);
        free(source);
    }
    strlist_free(&finding->narrow.objects);
    strlist_add_all(&finding->narrow.objects, &narrowing->objects);
    if (!narrowing->objects.count)
        narrowing_note(narrowing, "It shows with the shared objects alone.");
}

void narrow_objects(Task *task, Narrowing *narrowing) {
    if (!narrowing_prepare(task, narrowing, false))
        return;
    Relinks relinks = {narrowing, single_step_objects(narrowing->session->suite, narrowing->target,
                                                      narrowing->units)};
    Bitset *hint = named_in_log(&relinks);
    Bitset *fewest =
        shrink(task, narrowing,
               &(ShrinkProblem){"objects", &relinks.objects, hint, .may_be_empty = true,
                                .probe = try_objects, .self = &relinks});
    if (fewest) {
        narrowing->objects = shrink_pick(&relinks.objects, fewest);
        set_sources(narrowing);
    }
    free(fewest);
    free(hint);
    strlist_free(&relinks.objects);
}
