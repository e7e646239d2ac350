/* A failed compile has one source already. Where the compiler is at fault, its flags are searched.
 */
#include "bisect/narrow/shrink.h"
#include "build/suites/cmake/single_steps.h"

#include "base/path.h"
#include "base/str.h"

static Verdict try_flags(Task *task, void *self, const Bitset *chosen) {
    Narrowed *narrowed = self;
    Bench bench = bench_new(narrowed->narrowing);
    StrList flags = shrink_pick(&narrowed->line.flags, chosen);
    char *output = path_join(bench.folder, path_name(narrowed->target));
    Text script = {0};
    text_add(&script, bench.opening);
    compile_line_add(&script, &narrowed->line, &flags, "-c", narrowed->line.source, output);
    Verdict verdict =
        narrowed_try(task, narrowed, script.bytes, pieces_folder(narrowed->narrowing->suite));
    text_free(&script);
    free(output);
    strlist_free(&flags);
    bench_free(&bench);
    return verdict;
}

static void build_object(Task *task, const Probing *probing, void *argument) {
    pieces_build(task, probing, argument);
}

static bool still_shows(Task *task, Narrowed *narrowed) {
    Narrowing *narrowing = narrowed->narrowing;
    Verdict verdict =
        probe_with(task, narrowing->run, narrowing->suite, build_object, narrowed->target);
    const cJSON *sighting = narrowed_match(narrowed, &verdict);
    bool shows = sighting != NULL;
    if (shows)
        narrowed_update(narrowed, sighting);
    else if (verdict_counts(&verdict))
        narrowed_note(narrowed, "It does not show any more; run `ctsbisect categories` again.");
    verdict_free(&verdict);
    return shows;
}

static bool blames_compiler(const Narrowed *narrowed) {
    return narrowed_is(narrowed, "class", "compiler-crash") ||
           narrowed_is(narrowed, "class", "backend-error") ||
           narrowed_is(narrowed, "class", "device-tool-error") ||
           str_starts(json_text_or(narrowed->finding, "class", ""), "ptxas-");
}

void narrow_compile(Task *task, Narrowed *narrowed) {
    if (!still_shows(task, narrowed))
        return;
    const Suite *suite = narrowed->narrowing->suite;
    char *source = pieces_source(suite, narrowed->target),
         *command = pieces_script(suite, narrowed->target);
    json_set_flag(narrowed->finding, "narrowed", true);
    if (source) {
        strlist_add(&narrowed->objects, narrowed->target);
        narrowed->line = compile_line_parse(command, source, pieces_folder(suite));
    }
    free(command);
    free(source);
    if (!blames_compiler(narrowed))
        return;
    if (!narrowed->line.compiler.count) {
        narrowed_note(narrowed,
                      "Its command is more than one compile, so the flags were not searched.");
        return;
    }
    Bitset *fewest =
        shrink(task, narrowed,
               &(ShrinkProblem){"flags", &narrowed->line.flags, .may_be_empty = true,
                                .all_show = true, .probe = try_flags, .self = narrowed});
    if (!fewest)
        return;
    StrList flags = shrink_pick(&narrowed->line.flags, fewest);
    strlist_free(&narrowed->line.flags);
    narrowed->line.flags = flags;
    json_set_strings(narrowed->finding, "flags", &flags);
    free(fewest);
}
