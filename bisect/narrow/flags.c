/* Narrows a failed compile. It has one source already, so only its flags can be searched, and that
 * is worth doing only where the compiler itself is at fault. */
#include "bisect/narrow/shrink.h"
#include "build/suites/cmake/single_steps.h"

#include "base/path.h"
#include "base/str.h"

static Verdict try_flags(Task *task, void *self, const Bitset *chosen) {
    Narrowing *narrowing = self;
    Scratch scratch = scratch_new(narrowing->session);
    StrList flags = shrink_pick(&narrowing->line.flags, chosen);
    char *output = path_join(scratch.folder, path_name(narrowing->target));
    Text script = {0};
    text_add(&script, scratch.setup);
    compile_line_add(&script, &narrowing->line, &flags, "-c", narrowing->line.source, output);
    Verdict verdict =
        narrowing_try(task, narrowing, script.bytes, single_step_folder(narrowing->session->suite));
    text_free(&script);
    free(output);
    strlist_free(&flags);
    scratch_free(&scratch);
    return verdict;
}

static void build_object(Task *task, const Probing *probing, void *argument) {
    single_step_build(task, probing, argument);
}

static bool still_shows(Task *task, Narrowing *narrowing) {
    NarrowSession *session = narrowing->session;
    Verdict verdict =
        probe_with(task, session->run, session->suite, build_object, narrowing->target);
    const Finding *observed = narrowing_match(narrowing, &verdict);
    bool shows = observed != NULL;
    if (shows)
        narrowing_update(narrowing, observed);
    else if (verdict_counts(&verdict))
        narrowing_note(narrowing, "It does not show any more; run `ctsbisect categories` again.");
    verdict_free(&verdict);
    return shows;
}

static bool blames_compiler(const Narrowing *narrowing) {
    return finding_is(narrowing->finding, "compiler-crash") ||
           finding_is(narrowing->finding, "backend-error") ||
           finding_is(narrowing->finding, "device-tool-error") ||
           str_starts(narrowing_class(narrowing), "ptxas-");
}

void narrow_compile(Task *task, Narrowing *narrowing) {
    if (!still_shows(task, narrowing))
        return;
    const Suite *suite = narrowing->session->suite;
    char *source = single_step_source(suite, narrowing->target),
         *command = single_step_script(suite, narrowing->target);
    narrowing->finding->narrow.narrowed = optional_flag(true);
    if (source) {
        strlist_add(&narrowing->objects, narrowing->target);
        narrowing->line = compile_line_parse(command, source, single_step_folder(suite));
    }
    free(command);
    free(source);
    if (!blames_compiler(narrowing))
        return;
    if (!narrowing->line.compiler.count) {
        narrowing_note(narrowing,
                       "Its command is more than one compile, so the flags were not searched.");
        return;
    }
    Bitset *fewest =
        shrink(task, narrowing,
               &(ShrinkProblem){"flags", &narrowing->line.flags, .may_be_empty = true,
                                .all_show = true, .probe = try_flags, .self = narrowing});
    if (!fewest)
        return;
    StrList flags = shrink_pick(&narrowing->line.flags, fewest);
    strlist_free(&narrowing->line.flags);
    narrowing->line.flags = flags;
    strlist_free(&narrowing->finding->narrow.flags);
    strlist_add_all(&narrowing->finding->narrow.flags, &flags);
    narrowing->flags_searched = true;
    free(fewest);
}
