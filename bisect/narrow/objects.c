/* Relinks a program from fewer of its categories' objects. That narrows a failed link, and the run
 * of a program that cannot be told which cases to run. */
#include "bisect/narrow/shrink.h"
#include "build/suites/cmake/single_steps.h"
#include "build/suites/program.h"

#include "base/path.h"
#include "base/str.h"

typedef struct {
    Narrowed *narrowed;
    StrList objects;
} Relinks;

char *narrow_link_script(const Narrowed *narrowed, const StrList *objects, const Bench *bench,
                         char **program) {
    const Suite *suite = narrowed->narrowing->suite;
    StrList all = pieces_with_shared(suite, narrowed->target, objects);
    *program = path_join(bench->folder, path_name(narrowed->target));
    char *link = pieces_link_script(suite, narrowed->target, &all, *program),
         *folder = str_shell_word(pieces_folder(suite));
    char *script = str_format("(cd %s\n%s%s\n) || exit\n", folder, bench->opening, link);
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
    Narrowed *narrowed = relinks->narrowed;
    Narrowing *narrowing = narrowed->narrowing;
    Bench bench = bench_new(narrowing);
    StrList objects = shrink_pick(&relinks->objects, chosen);
    char *path, *script = narrow_link_script(narrowed, &objects, &bench, &path);
    Verdict verdict = narrowed_try(task, narrowed, script, pieces_folder(narrowing->suite));
    if (verdict.outcome == OUTCOME_PASS && narrowed_is(narrowed, "stage", "run")) {
        verdict_free(&verdict);
        Program program = {NO_UNIT, narrowed->target, path,
                           pieces_program_folder(narrowing->suite, narrowed->target),
                           .making = script};
        verdict = probe_with(task, narrowing->run, narrowing->suite, run_program, &program);
    }
    free(script);
    free(path);
    strlist_free(&objects);
    bench_free(&bench);
    return verdict;
}

static Bitset *named_in_log(const Relinks *relinks) {
    const char *log = json_text(relinks->narrowed->finding, "excerpt");
    Bitset *named = bitset_new(relinks->objects.count);
    for (size_t index = 0; log && index < relinks->objects.count; index++)
        if (strstr(log, relinks->objects.items[index]))
            bitset_add(named, index);
    return named;
}

static void set_sources(Narrowed *narrowed) {
    const Suite *suite = narrowed->narrowing->suite;
    cJSON *sources = json_set(narrowed->finding, "sources", json_array());
    vec_each (object, &narrowed->objects) {
        char *source = pieces_source(suite, *object);
        const char *below = source ? path_below(source, suite->spec.source) : *object;
        json_push_text(sources, below ? below : source);
        free(source);
    }
    json_set_strings(narrowed->finding, "objects", &narrowed->objects);
    if (!narrowed->objects.count)
        narrowed_note(narrowed, "It shows with the shared objects alone.");
}

void narrow_objects(Task *task, Narrowed *narrowed) {
    if (!narrowed_prepare(task, narrowed, false))
        return;
    Relinks relinks = {
        narrowed, pieces_objects(narrowed->narrowing->suite, narrowed->target, narrowed->units)};
    Bitset *hint = named_in_log(&relinks);
    Bitset *fewest =
        shrink(task, narrowed,
               &(ShrinkProblem){"objects", &relinks.objects, hint, .may_be_empty = true,
                                .probe = try_objects, .self = &relinks});
    if (fewest) {
        narrowed->objects = shrink_pick(&relinks.objects, fewest);
        set_sources(narrowed);
    }
    free(fewest);
    free(hint);
    strlist_free(&relinks.objects);
}
