/* Each object of the program is compiled once more at -O0. The set search then links mixtures of
 * those and the build's own. */
#include "bisect/narrow/wrong_code/mixed_objects.h"

#include "base/path.h"
#include "base/str.h"
#include "bisect/narrow/attempt.h"
#include "bisect/narrow/commands.h"
#include "bisect/narrow/relink.h"
#include "bisect/narrow/shrink.h"
#include "bisect/narrow/wrong_code/pass_limit.h"
#include "build/suites/cmake/single_steps.h"

/* An object that the build optimises. */
typedef struct {
    const Narrowing *narrowing;
    size_t place; /* among the objects of the link */
    CompileLine line;
    char *unoptimised; /* the path of its twin */
    bool compiled;
} Twin;

typedef struct {
    Narrowing *narrowing;
    Scratch scratch;
    StrList objects; /* all of the link */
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

static void find_twins(Mixture *mixture) {
    const Narrowing *narrowing = mixture->narrowing;
    for (size_t place = 0; place < mixture->objects.count; place++) {
        Twin twin = {narrowing, place,
                     .line =
                         compile_line_of(narrowing->session->suite, mixture->objects.items[place])};
        if (!optimises(&twin.line)) {
            compile_line_free(&twin.line);
            continue;
        }
        twin.unoptimised = str_format("%s/%zu.o", mixture->scratch.folder, place);
        vec_push(&mixture->twins, twin);
        strlist_add(&mixture->names, mixture->objects.items[place]);
    }
}

/* Warnings are off, since some appear only at -O0 and -Werror would stop at them. */
static void compile_twin(Task *task, void *argument) {
    Twin *twin = argument;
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

/* The objects of the link, with only these twins optimised. */
static StrList mixed(const Mixture *mixture, const Bitset *optimised) {
    StrList objects = {0};
    strlist_add_all(&objects, &mixture->objects);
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
    Verdict verdict = relink_probe(task, mixture->narrowing, &objects);
    strlist_free(&objects);
    return verdict;
}

static bool passes_unoptimised(Task *task, Mixture *mixture) {
    Bitset *none = bitset_new(mixture->twins.count);
    StrList objects = mixed(mixture, none);
    Outcome outcome = relink_outcome(task, mixture->narrowing, &objects);
    bool compiled = true;
    vec_each (twin, &mixture->twins)
        compiled &= twin->compiled;
    if (outcome == OUTCOME_FAIL && compiled)
        narrowing_note(mixture->narrowing, "It also fails with the program's objects at -O0.");
    else if (outcome == OUTCOME_FAIL || outcome == OUTCOME_UNKNOWN)
        narrowing_note(mixture->narrowing,
                       "At -O0 the program does not build, or fails in another way.");
    strlist_free(&objects);
    free(none);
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
        pass_limit_search(task, narrowing, &twin->line, &objects, twin->place);
        strlist_free(&objects);
    }
    free(names);
    strlist_free(&sources);
}

static void search(Task *task, Mixture *mixture) {
    progress_phase(mixture->narrowing->session->run->progress, "trying %s at -O0",
                   path_name(mixture->narrowing->target));
    task_call(task, compile_twins, mixture);
    if (!passes_unoptimised(task, mixture))
        return;
    Bitset *fewest = shrink_aside(task, mixture->narrowing,
                                  &(ShrinkProblem){"objects optimised", &mixture->names,
                                                   .probe = try_mixture, .self = mixture});
    if (fewest)
        report(task, mixture, fewest);
    free(fewest);
}

void wrong_code_isolate(Task *task, Narrowing *narrowing) {
    Mixture mixture = {narrowing, scratch_new(narrowing->session),
                       .objects = single_step_with_shared(narrowing->session->suite,
                                                          narrowing->target, &narrowing->linked)};
    find_twins(&mixture);
    if (mixture.twins.count)
        search(task, &mixture);
    vec_each (twin, &mixture.twins) {
        compile_line_free(&twin->line);
        free(twin->unoptimised);
    }
    vec_free(&mixture.twins);
    strlist_free(&mixture.names);
    strlist_free(&mixture.objects);
    scratch_free(&mixture.scratch);
}
