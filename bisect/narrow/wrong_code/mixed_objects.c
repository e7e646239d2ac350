/* Each object of the program is compiled once more at -O0, and if that does not help, so is each of
 * the libraries that the build makes for it. The set search then links mixtures of those and the
 * build's own. */
#include "bisect/narrow/wrong_code/mixed_objects.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/attempt.h"
#include "bisect/narrow/commands.h"
#include "bisect/narrow/shrink.h"
#include "bisect/narrow/wrong_code/pass_limit.h"
#include "bisect/narrow/wrong_code/rebuild.h"
#include "build/suites/cmake/single_steps.h"

/* An object that the build optimises. */
typedef struct {
    const Narrowing *narrowing;
    size_t place; /* among the steps */
    CompileLine line;
    char *unoptimised; /* the path of its twin */
    bool compiled;
} Twin;

typedef struct {
    Narrowing *narrowing;
    const char *twin_folder;
    BuildSteps steps;
    VEC(Twin) twins;
    StrList names; /* of the twins' objects */
} Mixture;

/* Intel's compilers optimise unless told not to, and so do SYCL's and CUDA's for the device. */
static bool optimises(const CompileLine *line) {
    if (!line->compiler.count)
        return false;
    bool optimised = compile_line_is_nvcc(line) || strlist_has(&line->flags, "-fsycl") ||
                     word_is_among(path_name(line->compiler.items[0]), "icx icpx dpcpp hipcc");
    vec_each_pointer (flag, &line->flags)
        if (str_starts(flag, "-O") && !compile_line_is_nvcc(line))
            optimised = !str_equal(flag, "-O0");
    return optimised;
}

static void add_twin(Mixture *mixture, size_t place) {
    const char *object = mixture->steps.items[place].output;
    Twin twin = {mixture->narrowing, place,
                 .line = compile_line_of(mixture->narrowing->session->suite, object)};
    if (!optimises(&twin.line)) {
        compile_line_free(&twin.line);
        return;
    }
    twin.unoptimised = str_format("%s/%s.o", mixture->twin_folder, DIGEST(key_text(object)).hex);
    vec_push(&mixture->twins, twin);
    strlist_add(&mixture->names, object);
}

/* A precompiled header has a source too. */
static bool makes_object(const BuildStep *step) {
    return step->source && (str_ends(step->output, ".o") || str_ends(step->output, ".obj"));
}

/* Adds those of the program's own objects, or those of its libraries. False if there are none. */
static bool add_twins(Mixture *mixture, bool of_libraries) {
    const Narrowing *narrowing = mixture->narrowing;
    StrList own =
        single_step_with_shared(narrowing->session->suite, narrowing->target, &narrowing->linked);
    size_t before = mixture->twins.count;
    for (size_t place = 0; place < mixture->steps.count; place++) {
        const BuildStep *step = &mixture->steps.items[place];
        if (makes_object(step) && strlist_has(&own, step->output) != of_libraries)
            add_twin(mixture, place);
    }
    strlist_free(&own);
    return mixture->twins.count > before;
}

/* Warnings are off, since some appear only at -O0 and -Werror would stop at them. */
static void compile_twin(Task *task, void *argument) {
    Twin *twin = argument;
    twin->compiled = path_exists(twin->unoptimised);
    if (twin->compiled)
        return;
    StrList flags = {0};
    vec_each_pointer (flag, &twin->line.flags)
        if (!str_starts(flag, "-O"))
            strlist_add(&flags, flag);
    strlist_add(&flags,
                compile_line_is_nvcc(&twin->line) ? "-w -O0 -Xcicc -O0 -Xptxas -O0" : "-w -O0");
    StrList words =
        compile_line_words(&twin->line, &flags, "-c", twin->line.source, twin->unoptimised);
    command_make_absolute(&words, single_step_folder(twin->narrowing->session->suite));
    char *folder = path_folder(twin->unoptimised);
    twin->compiled = attempt_words_pass(task, twin->narrowing, &words, folder);
    if (!twin->compiled)
        unlink(twin->unoptimised);
    free(folder);
    strlist_free(&words);
    strlist_free(&flags);
}

static void compile_twins(Task *task, void *argument) {
    Mixture *mixture = argument;
    size_t running = 0;
    vec_each (twin, &mixture->twins) {
        if (running++ >= job_slots(task))
            task_wait(task);
        task_spawn(task, compile_twin, twin);
    }
    while (task_wait(task)) {
    }
}

/* The outputs of the steps, with only these twins optimised. */
static StrList mixed(const Mixture *mixture, const Bitset *optimised) {
    StrList objects = {0};
    vec_each (step, &mixture->steps)
        strlist_add(&objects, step->output);
    for (size_t at = 0; at < mixture->twins.count; at++) {
        const Twin *twin = &mixture->twins.items[at];
        if (!bitset_has(optimised, at) && twin->compiled)
            str_set(&objects.items[twin->place], str_dup(twin->unoptimised));
    }
    return objects;
}

static Verdict try_mixture(Task *task, void *self, const Bitset *optimised) {
    const Mixture *mixture = self;
    StrList objects = mixed(mixture, optimised);
    Verdict verdict = rebuild_probe(task, mixture->narrowing, &mixture->steps, &objects);
    strlist_free(&objects);
    return verdict;
}

static Outcome try_unoptimised(Task *task, Mixture *mixture) {
    progress_phase(mixture->narrowing->session->run->progress, "trying %s at -O0",
                   path_name(mixture->narrowing->target));
    task_call(task, compile_twins, mixture);
    Bitset *none = bitset_new(mixture->twins.count);
    StrList objects = mixed(mixture, none);
    Outcome outcome = rebuild_outcome(task, mixture->narrowing, &mixture->steps, &objects);
    strlist_free(&objects);
    free(none);
    return outcome;
}

static void note_no_pass(const Mixture *mixture, Outcome outcome, bool with_libraries) {
    bool compiled = true;
    vec_each (twin, &mixture->twins)
        compiled &= twin->compiled;
    if (outcome == OUTCOME_FAIL && compiled)
        narrowing_note(mixture->narrowing, "It also fails with the program's objects%s at -O0.",
                       with_libraries ? ", and those of its libraries," : "");
    else if (outcome == OUTCOME_FAIL || outcome == OUTCOME_UNKNOWN)
        narrowing_note(mixture->narrowing,
                       "At -O0 the program does not build, or fails in another way.");
}

/* Libraries can be large, so they are compiled only if the program's own objects do not help. */
static bool passes_unoptimised(Task *task, Mixture *mixture) {
    Outcome outcome = add_twins(mixture, false) ? try_unoptimised(task, mixture) : OUTCOME_FAIL;
    if (run_halted(task, mixture->narrowing->session->run))
        return false;
    bool with_libraries = outcome != OUTCOME_PASS && add_twins(mixture, true);
    if (with_libraries)
        outcome = try_unoptimised(task, mixture);
    if (mixture->twins.count && !run_halted(task, mixture->narrowing->session->run))
        note_no_pass(mixture, outcome, with_libraries);
    return outcome == OUTCOME_PASS;
}

static void report(Task *task, const Mixture *mixture, const Bitset *fewest) {
    Narrowing *narrowing = mixture->narrowing;
    StrList sources = {0};
    bitset_each (at, fewest)
        strlist_take(&sources, narrowing_source_name(narrowing, mixture->names.items[at]));
    char *names = strlist_join(&sources, " and ");
    narrowing_note(
        narrowing,
        "It passes at -O0, and fails when only %.1500s %s optimised. Undefined behaviour "
        "in the test would look the same, so try a sanitizer before blaming the compiler.",
        names, sources.count == 1 ? "is" : "are");
    if (sources.count == 1) {
        const Twin *twin = &mixture->twins.items[bitset_next(fewest, 0)];
        StrList objects = mixed(mixture, fewest);
        str_set(&narrowing->finding->narrow.optimised_source, str_dup(names));
        pass_limit_search(task, narrowing, &twin->line, &mixture->steps, &objects, twin->place);
        strlist_free(&objects);
    }
    free(names);
    strlist_free(&sources);
}

static void search(Task *task, Mixture *mixture) {
    if (!passes_unoptimised(task, mixture))
        return;
    Bitset *fewest = shrink_aside(task, mixture->narrowing,
                                  &(ShrinkProblem){"objects optimised", &mixture->names,
                                                   .probe = try_mixture, .self = mixture});
    if (fewest)
        report(task, mixture, fewest);
    free(fewest);
}

void wrong_code_isolate(Task *task, Narrowing *narrowing, const char *twin_folder) {
    Mixture mixture = {narrowing, twin_folder, .steps = build_steps_for(narrowing)};
    search(task, &mixture);
    vec_each (twin, &mixture.twins) {
        compile_line_free(&twin->line);
        free(twin->unoptimised);
    }
    vec_free(&mixture.twins);
    strlist_free(&mixture.names);
    build_steps_free(&mixture.steps);
}
